package wheel

import (
	"bytes"
	"os"
	"os/exec"
	"testing"

	"github.com/tfwheel/tfwheel/internal/text/finding"
)

func TestAHeaderThatPythonRefusesIsRefused(t *testing.T) {
	whole := must(os.ReadFile(makeWheel(t, "py3-none-any", files{"demo/module.py": "x = 1\n"})))
	start := bytes.Index(whole, []byte("demo/module.py")) - localHeaderBytes
	var paths []string
	for at := start; at < start+localHeaderBytes+len("demo/module.py"); at++ {
		damaged := bytes.Clone(whole)
		damaged[at] ^= 1
		paths = append(paths, fileOf(t, damaged))
	}
	const script = `
import sys, zipfile
for path in sys.argv[1:]:
    try:
        print(int(zipfile.ZipFile(path).testzip() is None), end="")
    except Exception:
        print(0, end="")
`
	verdicts := must(exec.Command("python3", append([]string{"-c", script}, paths...)...).Output())
	for i, path := range paths {
		_, err := Inspect(path)
		if pythonTakes := verdicts[i] == '1'; pythonTakes == finding.From(err).Has(finding.WheelInvalid) {
			t.Errorf("with byte %d of the header changed, Python takes it: %v; we say %v", i, pythonTakes, err)
		}
	}
}
