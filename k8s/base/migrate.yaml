apiVersion: batch/v1
kind: Job
metadata:
  name: migrate
  labels: {app.kubernetes.io/name: migrate}
spec:
  ttlSecondsAfterFinished: 120 # A job cannot be changed, so it makes way for the next release's.
  backoffLimit: 10
  template:
    metadata: {labels: {app.kubernetes.io/name: migrate}}
    spec:
      restartPolicy: Never
      containers:
        - name: main
          args: [migrate]
          resources:
            requests: {cpu: 100m, memory: 256Mi}
            limits: {cpu: "1", memory: 512Mi}
