apiVersion: v1
kind: Service
metadata: {name: ingest}
spec:
  selector: {app.kubernetes.io/name: ingest}
  ports:
    - {name: http, port: 8080, targetPort: http}
    - {name: grpc, port: 8081, targetPort: grpc, appProtocol: kubernetes.io/h2c}
---
apiVersion: v1
kind: Service
metadata: {name: console}
spec:
  selector: {app.kubernetes.io/name: console}
  ports:
    - {name: http, port: 8080, targetPort: http}
    - {name: grpc, port: 8081, targetPort: grpc, appProtocol: kubernetes.io/h2c}
---
apiVersion: networking.k8s.io/v1
kind: Ingress
metadata:
  name: roadtriage
  annotations:
    # ingress-nginx passes bodies on as they come, up to a video's limit. Each route then applies its own.
    nginx.ingress.kubernetes.io/proxy-body-size: 20g
    nginx.ingress.kubernetes.io/proxy-request-buffering: "off"
    nginx.ingress.kubernetes.io/proxy-read-timeout: "600"
    # F5's NGINX controller first writes a body to its disk, so it gets an import's limit.
    nginx.org/client-max-body-size: 250m
    nginx.org/proxy-read-timeout: 600s
spec:
  ingressClassName: nginx
  tls: [{hosts: [roads.example.org], secretName: roadtriage-tls}]
  rules:
    - host: roads.example.org
      http:
        paths:
          - {path: /api/v1/intake, pathType: Prefix, backend: {service: {name: ingest, port: {name: http}}}}
          - {path: /open311, pathType: Prefix, backend: {service: {name: ingest, port: {name: http}}}}
          - {path: /, pathType: Prefix, backend: {service: {name: console, port: {name: http}}}}
