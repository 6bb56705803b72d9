package spec

import (
	"slices"
	"strings"
	"testing"
)

func TestRequirementsAgreeWithTheBuild(t *testing.T) {
	const (
		of214 = "nvidia-cuda-runtime-cu11==11.8.89 nvidia-cufft-cu11==10.9.0.58 nvidia-cudnn-cu11==8.7.0.84 tensorrt==8.5.3.1"
		of219 = "nvidia-cuda-runtime-cu12==12.5.82 nvidia-cufft-cu12==11.2.3.61 nvidia-cudnn-cu12==9.3.0.75 nvidia-nccl-cu12==2.23.4 nvidia-nvjitlink-cu12==12.5.82"
		of222 = "nvidia-cuda-runtime-cu12<13.0,>=12.5.82 nvidia-cudnn-cu12<10.0,>=9.3.0.75"
	)
	for name, c := range map[string]struct {
		built     BuiltAgainst
		own, want string
	}{
		"the tree's own":        {BuiltAgainst{CUDA: "12.5", CuDNN: "9.3"}, of219, of219},
		"older than the tree's": {BuiltAgainst{CUDA: "12.4", CuDNN: "9.1", NewestCuDNN: "9.10"}, of219, of219},
		"for the CPU":           {BuiltAgainst{}, of214, of214},
		"a newer cuDNN":         {BuiltAgainst{CUDA: "12.4", CuDNN: "9.10"}, of219, strings.Replace(of219, "==9.3.0.75", ">=9.10,<10", 1)},
		"a newer CUDA": {BuiltAgainst{CUDA: "12.6", CuDNN: "9.3"}, of219,
			"nvidia-cuda-runtime-cu12>=12.6,<13 nvidia-cufft-cu12 nvidia-cudnn-cu12==9.3.0.75 nvidia-nccl-cu12==2.23.4 nvidia-nvjitlink-cu12>=12.6,<13"},
		"CUDA 11": {BuiltAgainst{CUDA: "11.8", CuDNN: "8.9"}, of219,
			"nvidia-cuda-runtime-cu11>=11.8,<12 nvidia-cufft-cu11 nvidia-cudnn-cu11>=8.9,<9 nvidia-nccl-cu11"},
		"CUDA 12, and no TensorRT": {BuiltAgainst{CUDA: "12.2", CuDNN: "8.9"}, of214, "nvidia-cuda-runtime-cu12>=12.2,<13 nvidia-cufft-cu12 nvidia-cudnn-cu12>=8.9,<9"},
		"CUDA 13":                  {BuiltAgainst{CUDA: "13.0", CuDNN: "9.12"}, of222, "nvidia-cuda-runtime>=13.0,<14 nvidia-cudnn-cu13>=9.12,<10"},
		"an open end, for a V100":  {BuiltAgainst{CUDA: "12.5", CuDNN: "9.3", NewestCuDNN: "9.10"}, of222, "nvidia-cuda-runtime-cu12<13.0,>=12.5.82 nvidia-cudnn-cu12>=9.3,<9.11"},
		"1.15 gets its caps":       {BuiltAgainst{}, "protobuf>=3.6.1 numpy<1.19.0,>=1.16.0", "protobuf>=3.6.1 numpy<1.19.0,>=1.16.0 protobuf<3.21"},
	} {
		t.Run(name, func(t *testing.T) {
			got := c.built.Requirements(strings.Fields(c.own))
			if !slices.Equal(got, strings.Fields(c.want)) {
				t.Errorf("got %s", strings.Join(got, " "))
			}
			if again := c.built.Requirements(got); !slices.Equal(again, got) {
				t.Errorf("a second pass gives %s", strings.Join(again, " "))
			}
		})
	}
	got := BuiltAgainst{CUDA: "11.8", CuDNN: "8.9"}.Requirements([]string{"nvidia-cudnn-cu11 (==8.7.0.84) ; extra == 'and-cuda'"})
	if !slices.Equal(got, []string{"nvidia-cudnn-cu11>=8.9,<9; extra == 'and-cuda'"}) {
		t.Errorf("in the older spelling: %q", got)
	}
}
