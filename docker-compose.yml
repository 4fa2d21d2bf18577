services:
  neo4j:
    image: neo4j:2026.10.2
    ports:
      - "127.0.0.1:7474:7474" # The Neo4j browser
      - "127.0.0.1:7687:7687" # Bolt
    environment:
      NEO4J_AUTH: "neo4j/${NEO4J_PASSWORD:?set NEO4J_PASSWORD to a password of 8 or more characters}"
      NEO4J_db_query_default__language: CYPHER_25
      NEO4J_dbms_usage__report_enabled: "false"
      NEO4J_server_fleet__discovery_enabled: "false" # It would announce itself to the local network.
      NEO4J_dbms_fleet__manager_enabled: "false"
    volumes:
      - neo4j-data:/data

  # docs/cluster.md says how to start these two.
  scheduler:
    profiles: [cluster]
    build: .
    command: dask scheduler --port 8786 --no-dashboard
    ports:
      - "127.0.0.1:8786:8786" # Whoever reaches this port can run code on the workers.
    networks: [cluster]

  worker:
    profiles: [cluster]
    build: .
    command: dask worker tcp://scheduler:8786 --nthreads 1 --no-dashboard
    depends_on: [scheduler]
    # Shares are private files, so the workers are the client's user, and see its folder at the same path.
    user: "${GRAPHKIT_USER:-1000:1000}"
    volumes:
      - type: bind
        source: "${GRAPHKIT_FOLDER:-/srv/graphkit}"
        target: "${GRAPHKIT_FOLDER:-/srv/graphkit}"
    networks: [cluster]
    deploy:
      replicas: 2

networks:
  cluster:

volumes:
  neo4j-data:
