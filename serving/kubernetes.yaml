apiVersion: apps/v1
kind: Deployment
metadata:
  name: zhparse
spec:
  selector:
    matchLabels: {app: zhparse}
  template:
    metadata:
      labels: {app: zhparse}
      annotations:
        prometheus.io/scrape: "true"
        prometheus.io/port: "8501"
        prometheus.io/path: /monitoring/prometheus/metrics
    spec:
      terminationGracePeriodSeconds: 45
      containers:
        - name: zhparse
          image: zhparse  # replace with the image that you pushed
          ports:
            - {name: grpc, containerPort: 8500}
            - {name: rest, containerPort: 8501}
          resources:  # the image uses two cores; for more, give it its two thread flags as `args`
            requests: {cpu: "2", memory: 1Gi}
            limits: {memory: 3Gi}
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
  name: zhparse
spec:
  clusterIP: None
  selector: {app: zhparse}
  ports:
    - {name: grpc, port: 8500, targetPort: grpc}
    - {name: rest, port: 8501, targetPort: rest}
---
apiVersion: autoscaling/v2
kind: HorizontalPodAutoscaler
metadata:
  name: zhparse
spec:
  scaleTargetRef: {apiVersion: apps/v1, kind: Deployment, name: zhparse}
  minReplicas: 2
  maxReplicas: 10
  metrics:
    - type: Resource
      resource:
        name: cpu
        target: {type: Utilization, averageUtilization: 70}
