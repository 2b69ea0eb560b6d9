# The image's /etc/rootbound.yaml. Mount another file over it to change the grant.
root: /data/tenants/{tenant}
http:
  allowedHosts: ["${ROOTBOUND_HOST:-localhost}"]
