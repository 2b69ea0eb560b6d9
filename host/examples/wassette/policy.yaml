# For the component that `rootbound component flat` writes. It needs folders and nothing else: no
# network and no environment variables. Both folders must exist, and neither may hold the other.
version: "1.0"
description: "Rootbound: read data, write output"
permissions:
  storage:
    allow:
      - uri: "fs:///srv/agent/data"
        access: ["read"]
      - uri: "fs:///srv/agent/output"
        access: ["read", "write"]
