# A Ray cluster on AWS spot machines. Put in your images, and an instance profile that may reach your buckets and
# start machines, then:
#   ray up infra/ray-cluster.yaml
#   ray dashboard infra/ray-cluster.yaml      # forwards the port that `ray job submit` uses
cluster_name: molgraph
max_workers: 40
idle_timeout_minutes: 2

provider:
  type: aws
  region: us-east-1
  cache_stopped_nodes: false
auth:
  ssh_user: ubuntu

docker:
  container_name: molgraph
  image: registry.example.com/molgraph:cpu

head_node_type: head
available_node_types:
  head: # Runs only the driver, and is not a spot machine.
    resources: { CPU: 0 }
    node_config:
      InstanceType: m6i.xlarge
      IamInstanceProfile: &profile { Name: molgraph }
      BlockDeviceMappings: &disk [{ DeviceName: /dev/sda1, Ebs: { VolumeSize: 200 } }]
  cpu:
    max_workers: 20
    resources: { CPU: 16 }
    node_config:
      InstanceType: c6i.4xlarge
      InstanceMarketOptions: { MarketType: spot }
      IamInstanceProfile: *profile
      BlockDeviceMappings: *disk
  gpu:
    max_workers: 20
    resources: { CPU: 8, GPU: 1 }
    docker:
      worker_image: registry.example.com/molgraph:cuda
    node_config:
      InstanceType: g6.2xlarge
      InstanceMarketOptions: { MarketType: spot }
      IamInstanceProfile: *profile
      BlockDeviceMappings: *disk

setup_commands: [] # The image has Ray.
head_setup_commands: # The autoscaler needs boto3, in the version that fits s3fs.
  - pip install --user "boto3==$(python -c 'import botocore; print(botocore.__version__)')"
