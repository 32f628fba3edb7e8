apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
resources: [../../base]
patches:
  - target: {kind: Deployment, name: triton}
    patch: |-
      - {op: add, path: /spec/template/spec/containers/0/args/-, value: --model-config-name=cpu}
      # ONNX Runtime would otherwise start a thread for each of the node's cores, not the pod's.
      - op: add
        path: /spec/template/spec/containers/0/args/-
        value: --backend-config=onnxruntime,enable-global-threadpool=1
      - op: add
        path: /spec/template/spec/containers/0/args/-
        value: --backend-config=onnxruntime,intra_op_thread_count=2
