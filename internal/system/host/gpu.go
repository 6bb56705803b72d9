package host

import (
	"context"
	"os"
	"os/exec"
	"strconv"
	"strings"

	"github.com/tfwheel/tfwheel/internal/system/proc"
	"github.com/tfwheel/tfwheel/internal/text/version"
)

// GPU is one NVIDIA card.
type GPU struct {
	Name string `json:"name"`
	// Capability is empty under drivers before 510, which do not report it.
	Capability string `json:"capability"`
}

func (m *Machine) findGPUs(ctx context.Context) {
	if _, err := exec.LookPath("nvidia-smi"); err != nil {
		return
	}
	out, err := proc.Ask(ctx, "nvidia-smi", "--query-gpu=name,driver_version,compute_cap", "--format=csv,noheader")
	if err != nil {
		out, err = proc.Ask(ctx, "nvidia-smi", "--query-gpu=name,driver_version", "--format=csv,noheader")
	}
	if err != nil {
		m.GPUTrouble = strings.TrimSpace(out + " " + err.Error())
		return
	}
	for line := range strings.Lines(out) {
		if fields := strings.Split(line+",", ","); len(fields) >= 3 {
			m.Driver = version.Find(fields[1])
			m.GPUs = append(m.GPUs, GPU{Name: strings.TrimSpace(fields[0]), Capability: version.Find(fields[2])})
		}
	}
	if chosen, isSet := os.LookupEnv("CUDA_VISIBLE_DEVICES"); isSet {
		m.GPUs = visible(m.GPUs, chosen)
	}
}

// visible returns the cards that CUDA shows a program, which nvidia-smi does not go by. The list ends at its first invalid entry.
func visible(all []GPU, chosen string) []GPU {
	shown := []GPU{}
	for entry := range strings.SplitSeq(chosen, ",") {
		entry = strings.TrimSpace(entry)
		if strings.HasPrefix(entry, "GPU-") || strings.HasPrefix(entry, "MIG-") {
			// Any of the cards may have that id.
			return all
		}
		index, err := strconv.Atoi(entry)
		if err != nil || index < 0 || index >= len(all) {
			break
		}
		shown = append(shown, all[index])
	}
	return shown
}
