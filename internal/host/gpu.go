package host

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"os/exec"
	"strings"

	"github.com/tfwheel/tfwheel/internal/proc"
	"github.com/tfwheel/tfwheel/internal/version"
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
}

// ClosedDevices returns the GPU device files that exist but that this user may not open.
func ClosedDevices() []string {
	var closed []string
	for _, device := range []string{"/dev/nvidiactl", "/dev/kfd"} {
		file, err := os.OpenFile(device, os.O_RDWR, 0)
		if err == nil {
			_ = file.Close()
		} else if errors.Is(err, fs.ErrPermission) {
			closed = append(closed, device)
		}
	}
	return closed
}
