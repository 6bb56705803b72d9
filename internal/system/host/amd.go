package host

import (
	"context"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/tfwheel/tfwheel/internal/system/proc"
	"github.com/tfwheel/tfwheel/internal/text/version"
)

// AMDGPU is one AMD card.
type AMDGPU struct {
	Name string `json:"name"`
	// GFX is its target, such as gfx906. It is empty if only an old kernel tells of the card.
	GFX string `json:"gfx"`
	// device is its render node, where the kernel names one.
	device string
}

var colour = regexp.MustCompile(`\x1b\[[\d;]*m`)

// findAMDGPUs asks the kernel, which needs no ROCm and no permission, and rocminfo, which sees what a program would.
func (m *Machine) findAMDGPUs(ctx context.Context, root fs.FS) {
	m.AMDGPUs = append(m.AMDGPUs, readTopology(root)...)
	for _, name := range []string{filepath.Join(os.Getenv("ROCM_PATH"), "bin", "rocminfo"), "rocminfo", "/opt/rocm/bin/rocminfo"} {
		if program, err := exec.LookPath(name); err == nil && filepath.IsAbs(program) {
			out, _ := proc.Ask(ctx, program)
			m.addRocminfo(out)
			return
		}
	}
}

func (m *Machine) addRocminfo(out string) {
	if seen := parseRocminfo(out); len(seen) > 0 {
		m.AMDGPUs = seen
	} else if len(m.AMDGPUs) > 0 {
		m.AMDTrouble = "it lists none"
		if !strings.Contains(out, "HSA Agents") {
			m.AMDTrouble = strings.Join(strings.Fields(colour.ReplaceAllString(out, "")), " ")
		}
	}
}

var (
	agentHeading = regexp.MustCompile(`(?m)^Agent \d+`)
	agentField   = regexp.MustCompile(`(?m)^  (Name|Marketing Name|Device Type):(.*)`)
)

func parseRocminfo(out string) (gpus []AMDGPU) {
	for _, agent := range agentHeading.Split(out, -1)[1:] {
		fields := map[string]string{}
		for _, match := range agentField.FindAllStringSubmatch(agent, -1) {
			fields[match[1]] = strings.TrimSpace(match[2])
		}
		if fields["Device Type"] == "GPU" {
			gpus = append(gpus, AMDGPU{Name: fields["Marketing Name"], GFX: fields["Name"]})
		}
	}
	return gpus
}

// byChipName serves kernels from before gfx_target_version.
var byChipName = map[string]string{
	"fiji": "gfx803", "polaris10": "gfx803", "polaris11": "gfx803", "polaris12": "gfx803", "vegam": "gfx803",
	"vega10": "gfx900", "raven": "gfx902", "vega12": "gfx904", "vega20": "gfx906", "arcturus": "gfx908", "navi10": "gfx1010",
}

func readTopology(root fs.FS) (gpus []AMDGPU) {
	nodes, _ := fs.Glob(root, "sys/class/kfd/kfd/topology/nodes/*")
	slices.SortFunc(nodes, func(a, b string) int { return version.Compare(path.Base(a), path.Base(b)) })
	for _, node := range nodes {
		text, _ := fs.ReadFile(root, node+"/properties")
		properties := map[string]int{}
		for line := range strings.Lines(string(text)) {
			key, value, _ := strings.Cut(strings.TrimSpace(line), " ")
			properties[key], _ = strconv.Atoi(value)
		}
		if properties["simd_count"] == 0 {
			continue
		}
		name, _ := fs.ReadFile(root, node+"/name")
		gpu := AMDGPU{Name: strings.TrimSpace(string(name))}
		gpu.GFX = byChipName[strings.ToLower(gpu.Name)]
		if n := properties["gfx_target_version"]; n > 0 {
			gpu.GFX = fmt.Sprintf("gfx%d%x%x", n/10000, n/100%100, n%100)
		}
		if gpu.Name == "" || gpu.Name == "ip discovery" {
			gpu.Name = fmt.Sprintf("AMD GPU %04x", properties["device_id"])
		}
		if minor := properties["drm_render_minor"]; minor > 0 {
			gpu.device = fmt.Sprintf("/dev/dri/renderD%d", minor)
		}
		gpus = append(gpus, gpu)
	}
	return gpus
}

// GFX lists the distinct targets of the machine's AMD cards.
func (m Machine) GFX() (targets []string) {
	for _, gpu := range m.AMDGPUs {
		if gpu.GFX != "" && !slices.Contains(targets, gpu.GFX) {
			targets = append(targets, gpu.GFX)
		}
	}
	return targets
}
