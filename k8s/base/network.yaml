apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata: {name: only-dns-and-metrics}
spec:
  podSelector: {}
  policyTypes: [Ingress, Egress]
  ingress:
    - from: [{namespaceSelector: {matchLabels: {roadtriage/monitoring: "true"}}}]
      ports: [{port: metrics}]
  egress:
    - ports: [{port: 53, protocol: UDP}, {port: 53, protocol: TCP}]
---
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata: {name: from-the-ingress}
spec:
  podSelector: {matchExpressions: [{key: app.kubernetes.io/name, operator: In, values: [ingest, console]}]}
  policyTypes: [Ingress]
  ingress:
    - from: [{namespaceSelector: {matchLabels: {roadtriage/ingress: "true"}}}]
      ports: [{port: http}, {port: grpc}]
---
# PostgreSQL, PgBouncer, NATS, traces, and HTTPS for the bucket and webhooks. Add `to` once you know their addresses.
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata: {name: to-the-servers}
spec:
  podSelector: {matchExpressions: [{key: app.kubernetes.io/name, operator: NotIn, values: [triton]}]}
  policyTypes: [Egress]
  egress:
    - ports: [{port: 5432}, {port: 6432}, {port: 4222}, {port: 4318}, {port: 443}, {port: 465}, {port: 587}]
    # The agent of EKS Pod Identity, which hands out the bucket's credentials.
    - to: [{ipBlock: {cidr: 169.254.170.23/32}}, {ipBlock: {cidr: "fd00:ec2::23/128"}}]
      ports: [{port: 80}]
---
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata: {name: to-triton}
spec:
  podSelector: {matchExpressions: [{key: app.kubernetes.io/name, operator: In, values: [segment, detect]}]}
  policyTypes: [Egress]
  egress:
    - to: [{podSelector: {matchLabels: {app.kubernetes.io/name: triton}}}]
      ports: [{port: 8001}]
---
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata: {name: triton}
spec:
  podSelector: {matchLabels: {app.kubernetes.io/name: triton}}
  policyTypes: [Ingress]
  ingress:
    - from: [{podSelector: {matchExpressions: [{key: app.kubernetes.io/name, operator: In, values: [segment, detect]}]}}]
      ports: [{port: grpc}]
