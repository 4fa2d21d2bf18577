import com.google.gson.Gson;
import java.io.File;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.gephi.graph.api.Column;
import org.gephi.graph.api.Edge;
import org.gephi.graph.api.Element;
import org.gephi.graph.api.Graph;
import org.gephi.graph.api.GraphController;
import org.gephi.graph.api.Node;
import org.gephi.graph.api.types.IntervalSet;
import org.gephi.io.importer.api.Container;
import org.gephi.io.importer.api.ImportController;
import org.gephi.io.processor.plugin.DefaultProcessor;
import org.gephi.project.api.ProjectController;
import org.gephi.project.api.Workspace;
import org.openide.util.Lookup;

/** Imports each file named with Gephi's default settings, and writes what Gephi then holds to FILE.json. */
public class ReadGexf {
    public static void main(String[] paths) throws Exception {
        for (String path : paths) {
            Map<String, Object> result;
            try {
                result = read(new File(path));
            } catch (Exception | LinkageError error) {
                result = Map.of("error", error.toString());
            }
            Files.writeString(Path.of(path + ".json"), new Gson().toJson(result));
        }
        // Gephi leaves threads running.
        System.exit(0);
    }

    static Map<String, Object> read(File file) throws Exception {
        Lookup lookup = Lookup.getDefault();
        Workspace workspace = lookup.lookup(ProjectController.class).newProject().getCurrentWorkspace();
        ImportController importer = lookup.lookup(ImportController.class);
        Container container = importer.importFile(file);
        importer.process(container, new DefaultProcessor(), workspace);
        Graph graph = lookup.lookup(GraphController.class).getGraphModel(workspace).getGraph();

        List<String> issues = new ArrayList<>();
        container.getReport().getIssues(100)
                .forEachRemaining(issue -> issues.add(issue.getLevel() + ": " + issue.getMessage()));
        Map<String, String> types = new HashMap<>();
        for (Column column : graph.getModel().getNodeTable()) {
            types.put(column.getId(), column.getTypeClass().getSimpleName());
        }
        List<Object> nodes = new ArrayList<>();
        for (Node node : graph.getNodes()) {
            Map<String, Object> row = attributes(node);
            row.putAll(Map.of("x", node.x(), "y", node.y(), "size", node.size()));
            nodes.add(row);
        }
        List<Object> edges = new ArrayList<>();
        for (Edge edge : graph.getEdges()) {
            Map<String, Object> row = attributes(edge);
            row.putAll(Map.of("source", edge.getSource().getId(), "target", edge.getTarget().getId()));
            row.putAll(Map.of("kind", edge.getTypeLabel(), "directed", edge.isDirected()));
            edges.add(row);
        }
        return Map.of("issues", issues, "types", types, "nodes", nodes, "edges", edges);
    }

    static Map<String, Object> attributes(Element element) {
        Map<String, Object> row = new HashMap<>();
        for (String key : element.getAttributeKeys()) {
            Object value = element.getAttribute(key);
            row.put(key, value instanceof IntervalSet times ? times.getIntervals() : value);
        }
        var colour = element.getColor();
        row.put("colour", List.of(colour.getRed(), colour.getGreen(), colour.getBlue()));
        return row;
    }
}
