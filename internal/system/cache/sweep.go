package cache

import (
	"os"

	"github.com/tfwheel/tfwheel/internal/system/proc"
	"github.com/tfwheel/tfwheel/internal/system/store"
)

// Sweep ends and removes what killed runs left outside their slots. It does nothing while another run is under way.
func Sweep(s *store.Store) {
	// Each run that starts a process has a scratch folder until its end.
	if len(scratch(s)) == 0 {
		return
	}
	release, alone := s.TryAlone()
	defer release()
	if !alone {
		return
	}
	proc.ReapWhere("TMPDIR", s.Holds)
	for _, path := range scratch(s) {
		_ = store.Remove(path)
	}
	store.RemovePartial(s.Path("partial"))
}

func scratch(s *store.Store) (paths []string) {
	entries, _ := os.ReadDir(s.Path("tmp"))
	for _, entry := range entries {
		if store.IsEntry("tmp", entry.Name()) {
			paths = append(paths, s.Path("tmp", entry.Name()))
		}
	}
	return paths
}
