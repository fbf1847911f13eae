# For `--sdm conda`, and only for the methods that use a sentence encoder.
channels:
  - conda-forge
dependencies:
  - python =3.11
  - huggingface_hub =1
  - numpy =2
  - onnx
  - onnxruntime =1.26
  - platformdirs =4
  - regex
  - safetensors
  - scipy =1.17
  - tokenizers =0.23
  - tqdm =4
  - pip
  - pip:
      - pystemmer ==3.1.0
