# The same services on Microsoft's emulators of Cosmos DB, Service Bus and Blob Storage:
#   ACCEPT_EULA=Y docker compose -f docker-compose.yml -f docker-compose.azure.yml up
# The keys below are the emulators' published ones, and no emulator's port leaves the network.

x-on-emulators: &on-emulators
  environment:
    # The emulators forget the ledger when they stop, so a real key could pass its budget.
    GOOGLE_PLACES_API_KEY: ""
    PLACE_SEARCH_DRY_RUN: "true"
    PLACESCOUT_BACKEND: azure
    PLACESCOUT_COSMOS_CONNECTION_STRING: AccountEndpoint=http://cosmos:8081/;AccountKey=C2y6yDjf5/R+ob0N8A7Cgv30VRDJIWEHLM+4QDU5DE2nQ9nDuVTqobD4b8mGGyPMbIZnqyMsEcaGQy67XIw/Jw==;
    PLACESCOUT_SERVICEBUS_CONNECTION_STRING: Endpoint=sb://servicebus:5672;SharedAccessKeyName=RootManageSharedAccessKey;SharedAccessKey=SAS_KEY_VALUE;UseDevelopmentEmulator=true;
    PLACESCOUT_BLOB_CONNECTION_STRING: DefaultEndpointsProtocol=http;AccountName=devstoreaccount1;AccountKey=Eby8vdM02xNOcqFlqUwJPLlmEtlCDXJ1OUzFT50uSRZ6IFsuFq2UVErCz4I6tq/K1SZFPTOtr/KBHBeksoGMGw==;BlobEndpoint=http://azurite:10000/devstoreaccount1;
    PLACESCOUT_COSMOS_ENDPOINT: ""
    PLACESCOUT_SERVICEBUS_NAMESPACE: ""
    PLACESCOUT_BLOB_ENDPOINT: ""
  depends_on:
    emulators-ready:
      condition: service_completed_successfully

x-sql: &sql
  ACCEPT_EULA: ${ACCEPT_EULA:?read the licences named in docs/compose.md, then set ACCEPT_EULA=Y}
  MSSQL_SA_PASSWORD: Emulator-only-1

services:
  crawler: *on-emulators
  classifier: *on-emulators
  api: *on-emulators
  analyzer: *on-emulators
  websites:
    <<: *on-emulators
    # The Service Bus emulator takes too few connections for every service at once.
    profiles: [websites]

  cosmos:
    image: mcr.microsoft.com/cosmosdb/linux/azure-cosmos-emulator:vnext-EN20260907
    environment:
      PROTOCOL: http
      GATEWAY_PUBLIC_ENDPOINT: cosmos
      ENABLE_EXPLORER: "false"
      ENABLE_TELEMETRY: "false"

  servicebus:
    image: mcr.microsoft.com/azure-messaging/servicebus-emulator:1.1.2
    environment:
      <<: *sql
      SQL_SERVER: sql
    volumes:
      - ./deploy/emulators/servicebus.json:/ServiceBus_Emulator/ConfigFiles/Config.json:ro
    depends_on: [sql]

  sql:
    image: mcr.microsoft.com/mssql/server:2022-CU27-ubuntu-22.04
    platform: linux/amd64
    environment: *sql

  azurite:
    image: mcr.microsoft.com/azure-storage/azurite:3.35.0
    command:
      - azurite-blob
      - --blobHost=0.0.0.0
      - --location=/data
      - --disableTelemetry
      # The SDK speaks a newer version than Azurite knows.
      - --skipApiVersionCheck

  # The emulators' images cannot be relied on to hold a tool for a health check of their own.
  emulators-ready:
    build:
      dockerfile: Dockerfile
    command:
      - python
      - /opt/probe.py
      - --wait=300
      - http://cosmos:8080/ready
      - http://servicebus:5300/health
    healthcheck:
      disable: true
    depends_on: [cosmos, servicebus, azurite]
