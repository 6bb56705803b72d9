package plan

import (
	"slices"
	"testing"

	"github.com/tfwheel/tfwheel/internal/dev/testtrees"
	"github.com/tfwheel/tfwheel/toolchains"
)

func TestACuDNNInstalledForAnotherTreeIsPassedOver(t *testing.T) {
	s := describe(t, "cuda=12.4 caps=8.9")
	files := testtrees.FS(t, "2.19")
	for _, v := range []string{"8.9.7", "9.10.2"} {
		s.tools = append(s.tools, tool{Kind: toolchains.CuDNN, Version: v, Path: "/cache/" + v, Request: &request{Kind: toolchains.CuDNN, Version: v[:1], CUDA: "12.4"}})
	}
	missing := s.plan(t, files).Toolchain.Missing
	i := slices.IndexFunc(missing, func(r request) bool { return r.Kind == toolchains.CuDNN })
	if i < 0 || missing[i].Version != "9.3" {
		t.Fatalf("2.19 installs %+v", missing)
	}
	// The channel lacked 9.3, and gave a later one.
	s.tools = append(s.tools, tool{Kind: toolchains.CuDNN, Version: "9.8.0", Path: "/cache/own", Request: &missing[i]})
	if got := s.plan(t, files).Toolchain.CuDNN.Version; got != "9.8.0" {
		t.Errorf("2.19 takes cuDNN %s", got)
	}
}
