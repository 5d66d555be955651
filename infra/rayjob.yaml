# One extraction on Kubernetes, with KubeRay. Put in your images, inputs and lake, then:
#   kubectl create secret generic molgraph --from-literal=RAY_AUTH_TOKEN=$(openssl rand -hex 32) \
#       --from-literal=AWS_ACCESS_KEY_ID=... --from-literal=AWS_SECRET_ACCESS_KEY=... --from-literal=MLFLOW_TRACKING_URI=...
#   kubectl apply -f infra/rayjob.yaml
apiVersion: ray.io/v1
kind: RayJob
metadata:
  name: molgraph-extract
spec:
  entrypoint: python /opt/molgraph/jobs/extract.py s3://archive/patents/ --lake s3://results/lake --device cuda
  backoffLimit: 10 # Each try is a new cluster, which resumes where the last one stopped.
  shutdownAfterJobFinishes: true
  ttlSecondsAfterFinished: 600
  submitterPodTemplate:
    spec:
      restartPolicy: Never
      containers:
        - name: submitter
          image: &cpu-image registry.example.com/molgraph:cpu
          envFrom: &secrets [{ secretRef: { name: molgraph } }]
  rayClusterSpec:
    rayVersion: 2.61.0
    enableInTreeAutoscaling: true
    autoscalerOptions:
      idleTimeoutSeconds: 120
      envFrom: *secrets
    headGroupSpec:
      rayStartParams: { num-cpus: "0" } # The head runs only the driver. Keep it off spot machines.
      template:
        spec:
          containers:
            - name: head
              image: *cpu-image
              envFrom: *secrets
              resources:
                limits: { cpu: "4", memory: 16Gi }
    workerGroupSpecs:
      - groupName: cpu
        minReplicas: 0
        maxReplicas: 20
        rayStartParams: {}
        template:
          spec:
            containers:
              - name: worker
                image: *cpu-image
                envFrom: *secrets
                resources:
                  limits: { cpu: "16", memory: 32Gi }
      - groupName: gpu
        minReplicas: 0
        maxReplicas: 20
        rayStartParams: {}
        template:
          spec:
            tolerations:
              - { key: nvidia.com/gpu, operator: Exists, effect: NoSchedule }
            containers:
              - name: worker
                image: registry.example.com/molgraph:cuda
                envFrom: *secrets
                resources:
                  limits: { cpu: "7", memory: 24Gi, nvidia.com/gpu: "1" }
