# For `--sdm conda`. The library itself comes with the workflow, so only its dependencies are here.
channels:
  - conda-forge
dependencies:
  - python =3.11
  - chardet >=7.4,<8
  - filelock
  - jinja2 =3.1
  - matplotlib-base =3.11
  - numba =0.68
  - numpy =2.4
  - openpyxl =3.1
  - pandas
  - platformdirs =4
  - pooch =1.9
  - psutil
  - pyarrow-core
  - libparquet
  - pystemmer =2.2
  - regex
  - requests =2
  - scikit-learn =1.9
  - scipy =1.17
  - tenacity
  - threadpoolctl =3
  - tqdm =4
  - pip
  - pip:
      - clevercsv ==0.8.5
