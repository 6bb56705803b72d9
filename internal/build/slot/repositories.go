package slot

import (
	"errors"
	"os"
	"path/filepath"
	"strings"

	"github.com/tfwheel/tfwheel/internal/system/store"
)

// Bazel keeps each repository that it fetched in a folder of its own, and trusts that while a marker lies beside it.
func (p Paths) repositories() string { return filepath.Join(p.Output, "external") }

func (p Paths) repositoriesSeal() string { return p.In("external.json") }

// DropRepositories makes Bazel fetch the chosen repositories again.
func (s *Slot) DropRepositories(chosen func(name string) bool) error {
	entries, _ := os.ReadDir(s.repositories())
	var errs []error
	for _, entry := range entries {
		if name := entry.Name(); !strings.HasSuffix(name, ".marker") && chosen(name) {
			if errs == nil {
				// A Bazel server that is running would go on trusting the repository.
				s.reap()
			}
			errs = append(errs, os.RemoveAll(filepath.Join(s.repositories(), "@"+name+".marker")), store.Remove(filepath.Join(s.repositories(), name)))
		}
	}
	return errors.Join(errs...)
}

// SealRepositories records the repositories as Bazel has left them.
func (s *Slot) SealRepositories() error {
	return store.WriteJSON(s.repositoriesSeal(), store.SealOf(s.repositories()))
}

// DropDamagedRepositories makes Bazel fetch those repositories again that have lost files since they were sealed.
func (s *Slot) DropDamagedRepositories() error {
	var seal store.Seal
	if store.ReadJSON(s.repositoriesSeal(), &seal) != nil {
		return errors.Join(s.DropRepositories(func(string) bool { return true }), s.SealRepositories())
	}
	damaged := map[string]bool{}
	for _, name := range seal.Broken(s.repositories()) {
		if repository, _, inside := strings.Cut(name, "/"); inside {
			damaged[repository] = true
		}
	}
	return s.DropRepositories(func(name string) bool { return damaged[name] })
}
