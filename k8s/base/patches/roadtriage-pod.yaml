apiVersion: apps/v1
kind: Deployment
metadata: {name: any}
spec:
  template:
    spec:
      serviceAccountName: roadtriage
      containers:
        - name: main
          image: roadtriage
          envFrom:
            - configMapRef: {name: settings}
            - secretRef: {name: roadtriage}
