# Needs NVIDIA's device plugin, and a spare GPU for each rolling update. It has no autoscaler,
# since the CPU's load says little of a GPU's.
apiVersion: apps/v1
kind: Deployment
metadata:
  name: zhparse-gpu
spec:
  replicas: 1
  selector:
    matchLabels: {app: zhparse-gpu}
  template:
    metadata:
      labels: {app: zhparse-gpu}
      annotations:
        prometheus.io/scrape: "true"
        prometheus.io/port: "8501"
        prometheus.io/path: /monitoring/prometheus/metrics
    spec:
      terminationGracePeriodSeconds: 45
      tolerations:
        - {key: nvidia.com/gpu, operator: Exists, effect: NoSchedule}
      containers:
        - name: zhparse
          image: zhparse:gpu  # replace with the image that you pushed
          ports:
            - {name: grpc, containerPort: 8500}
            - {name: rest, containerPort: 8501}
          resources:
            requests: {cpu: "2", memory: 4Gi}
            limits: {memory: 8Gi, nvidia.com/gpu: 1}
          startupProbe:
            httpGet: {path: /v1/models/zhparse, port: rest}
            periodSeconds: 3
            failureThreshold: 120  # the ports open once the model has warmed up
          readinessProbe:
            httpGet: {path: /v1/models/zhparse/metadata, port: rest}
            timeoutSeconds: 5
          livenessProbe:
            tcpSocket: {port: grpc}
            periodSeconds: 20
          # On SIGTERM the server drops its requests, so clients first get time to turn elsewhere.
          lifecycle:
            preStop:
              exec: {command: [sleep, "30"]}
          securityContext:
            runAsNonRoot: true
            allowPrivilegeEscalation: false
---
# Headless: gRPC keeps one connection open, so a client must see every pod to spread its load.
apiVersion: v1
kind: Service
metadata:
  name: zhparse-gpu
spec:
  clusterIP: None
  selector: {app: zhparse-gpu}
  ports:
    - {name: grpc, port: 8500, targetPort: grpc}
    - {name: rest, port: 8501, targetPort: rest}
