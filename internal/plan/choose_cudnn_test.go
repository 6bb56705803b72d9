package plan

import (
	"testing"

	"github.com/tfwheel/tfwheel/internal/testtrees"
	"github.com/tfwheel/tfwheel/toolchains"
)

func TestACuDNNInstalledForAnotherTreeIsPassedOver(t *testing.T) {
	s := describe(t, "cuda=12.4 caps=8.9")
	for _, v := range []string{"8.9.7", "9.10.2"} {
		s.tools = append(s.tools, tool{Kind: toolchains.CuDNN, Version: v, Path: "/cache/" + v, Request: &request{Kind: toolchains.CuDNN, Version: v[:1], CUDA: "12.4"}})
	}
	if got := s.plan(t, testtrees.FS(t, "2.19")).Kit().CuDNN.Version; got != "9.10.2" {
		t.Errorf("2.19 takes cuDNN %s", got)
	}
}
