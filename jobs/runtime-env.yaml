# For `ray job submit --runtime-env`, run from the top of the checkout. The nodes have molgraph installed.
# Ray shows these settings on its dashboard, so credentials belong on the nodes and not here.
working_dir: jobs
env_vars:
  PYTHONUNBUFFERED: "1"
