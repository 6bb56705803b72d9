//go:build linux

package host

import (
	"os"
	"slices"
	"strings"
	"testing"
	"testing/fstest"
)

func topology(nodes ...string) fstest.MapFS {
	root := fstest.MapFS{}
	for _, node := range nodes {
		parts := strings.SplitN(node, "|", 3)
		dir := "sys/class/kfd/kfd/topology/nodes/" + parts[0]
		root[dir+"/name"], root[dir+"/properties"] = &fstest.MapFile{Data: []byte(parts[1] + "\n")}, &fstest.MapFile{Data: []byte(parts[2])}
	}
	return root
}

func TestTheKernelsTopologyNamesEachCard(t *testing.T) {
	got := readTopology(topology(
		"0||cpu_cores_count 16\nsimd_count 0\ngfx_target_version 0\n",
		"10|ip discovery|simd_count 192\ngfx_target_version 110000\ndevice_id 29768\ndrm_render_minor 129\n",
		"2|aldebaran|simd_count 416\ngfx_target_version 90010\ndrm_render_minor 128\n",
		"3|polaris10|simd_count 144\n",
	))
	want := []AMDGPU{{"aldebaran", "gfx90a", "/dev/dri/renderD128"}, {"polaris10", "gfx803", ""}, {"AMD GPU 7448", "gfx1100", "/dev/dri/renderD129"}}
	if !slices.Equal(got, want) {
		t.Errorf("got %v", got)
	}
}

func TestRocminfoGivesTheCardsName(t *testing.T) {
	out, err := os.ReadFile("testdata/rocminfo-rx580.txt")
	if err != nil {
		t.Fatal(err)
	}
	m := Machine{AMDGPUs: []AMDGPU{{Name: "polaris10", GFX: "gfx803"}}}
	m.addRocminfo(string(out))
	if !slices.Equal(m.AMDGPUs, []AMDGPU{{Name: "Radeon RX 580 Series", GFX: "gfx803"}}) || m.AMDTrouble != "" {
		t.Errorf("got %+v", m)
	}
	cpuAlone, _, _ := strings.Cut(string(out), "Agent 2")
	m.addRocminfo(cpuAlone)
	if len(m.AMDGPUs) != 1 || m.AMDTrouble != "it lists none" {
		t.Errorf("where it lists the CPU alone: %+v", m)
	}
}

func TestPlatformsAsPeopleAndPipSpellThem(t *testing.T) {
	for typed, want := range map[string]string{
		"macos-arm64": "darwin/arm64", "darwin/amd64": "darwin/amd64", "Mac": "darwin/arm64", "osx-64": "darwin/amd64", "macosx_12_0_arm64": "darwin/arm64 12.0",
		"windows": "windows/amd64", "win_amd64": "windows/amd64", "win-arm64": "windows/arm64", "linux-aarch64": "linux/arm64",
		"manylinux2014_x86_64": "linux/amd64 2.17", "manylinux_2_28_aarch64": "linux/arm64 2.28", "win32": "", "plan9": "", "linux-ppc64le": "",
	} {
		got := ""
		if m, err := Describe(typed); err == nil {
			got = strings.TrimSpace(m.Platform() + " " + m.MacOS + m.Glibc)
		}
		if got != want {
			t.Errorf("%s: got %q, want %q", typed, got, want)
		}
	}
}
