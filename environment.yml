# conda env create --file environment.yml
name: regression-course
channels:
  - conda-forge
  - nodefaults
dependencies:
  - python>=3.11,<3.14
  - itables>=2.5
  - jupyterlab>=4.4
  - matplotlib-base
  - nbgrader>=0.9.5,<0.10
  - pandas>=3.0,<3.2
  - plotly>=7.1
  - scikit-learn>=1.8
  - seaborn
  - statsmodels
  - pip
  # The `course` command, and the smaller libraries that pyproject.toml lists for it.
  - pip:
      - .
