# Finds corner indices, backs and cut cards. Widths are multiples of 16 and the activation is ReLU,
# because that is what CPU runtimes fuse and vectorise.
nc: 3
kpt_shape: [2, 2]
reg_max: 1
activation: torch.nn.ReLU()

backbone:
  - [-1, 1, Conv, [16, 3, 2]]
  - [-1, 1, Conv, [32, 3, 2]]
  - [-1, 1, Conv, [48, 3, 2]]
  - [-1, 1, Conv, [48, 3, 1]] # stride 8
  - [-1, 1, Conv, [64, 3, 2]]
  - [-1, 2, Bottleneck, [64]] # stride 16: sees a whole card

head:
  - [-1, 1, nn.Upsample, [None, 2, nearest]]
  - [[-1, 3], 1, Concat, [1]]
  - [-1, 1, Conv, [48, 1, 1]]
  - [[-1], 1, Pose, [nc, kpt_shape]]
