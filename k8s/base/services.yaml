# What differs between the services. patches/ has what they share, and KEDA sets the workers' replicas.
apiVersion: apps/v1
kind: Deployment
metadata:
  name: ingest
  labels: {app.kubernetes.io/name: ingest}
spec:
  replicas: 2
  selector: {matchLabels: {app.kubernetes.io/name: ingest}}
  template:
    metadata: {labels: {app.kubernetes.io/name: ingest}}
    spec:
      containers:
        - name: main
          args: [service, ingest]
          ports: [{name: http, containerPort: 8080}, {name: grpc, containerPort: 8081}]
          lifecycle: {preStop: {sleep: {seconds: 5}}} # Until the ingress has stopped sending.
          resources:
            requests: {cpu: 500m, memory: 512Mi}
            limits: {cpu: "2", memory: 2Gi}
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: segment
  labels: {app.kubernetes.io/name: segment}
spec:
  selector: {matchLabels: {app.kubernetes.io/name: segment}}
  template:
    metadata: {labels: {app.kubernetes.io/name: segment}}
    spec:
      containers:
        - name: main
          args: [service, segment]
          resources:
            requests: {cpu: 500m, memory: 384Mi}
            limits: {cpu: "2", memory: 1536Mi}
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: detect
  labels: {app.kubernetes.io/name: detect}
spec:
  selector: {matchLabels: {app.kubernetes.io/name: detect}}
  template:
    metadata: {labels: {app.kubernetes.io/name: detect}}
    spec:
      containers:
        - name: main
          args: [service, detect]
          resources:
            requests: {cpu: 500m, memory: 384Mi}
            limits: {cpu: "2", memory: 1536Mi}
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: dedupe
  labels: {app.kubernetes.io/name: dedupe}
spec:
  selector: {matchLabels: {app.kubernetes.io/name: dedupe}}
  template:
    metadata: {labels: {app.kubernetes.io/name: dedupe}}
    spec:
      containers:
        - name: main
          args: [service, dedupe]
          resources:
            requests: {cpu: "1", memory: 768Mi}
            limits: {cpu: "2", memory: 3Gi}
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: prioritise
  labels: {app.kubernetes.io/name: prioritise}
spec:
  selector: {matchLabels: {app.kubernetes.io/name: prioritise}}
  template:
    metadata: {labels: {app.kubernetes.io/name: prioritise}}
    spec:
      containers:
        - name: main
          args: [service, prioritise]
          resources:
            requests: {cpu: 500m, memory: 384Mi}
            limits: {cpu: "2", memory: 1Gi}
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: console
  labels: {app.kubernetes.io/name: console}
spec:
  replicas: 2
  selector: {matchLabels: {app.kubernetes.io/name: console}}
  template:
    metadata: {labels: {app.kubernetes.io/name: console}}
    spec:
      containers:
        - name: main
          args: [service, console]
          ports: [{name: http, containerPort: 8080}, {name: grpc, containerPort: 8081}]
          lifecycle: {preStop: {sleep: {seconds: 5}}} # Until the ingress has stopped sending.
          resources:
            requests: {cpu: 250m, memory: 384Mi}
            limits: {cpu: "2", memory: 3Gi}
