package index

import (
	"errors"
	"io/fs"
	"maps"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/tfwheel/tfwheel/internal/system/owned"
	"github.com/tfwheel/tfwheel/internal/system/store"
)

// writeSimple writes the pages of PEP 503, and beside each its PEP 691 form.
func writeSimple(dir string, projects map[string][]File) error {
	meta := map[string]string{"api-version": "1.0"}
	var errs []error
	names := []map[string]string{}
	for _, name := range slices.Sorted(maps.Keys(projects)) {
		names = append(names, map[string]string{"name": name})
		listed := map[string]any{"meta": meta, "name": name, "files": projects[name]}
		errs = append(errs, writeBothForms(filepath.Join(dir, name), "project", projects[name], listed))
	}
	errs = append(errs, writeBothForms(dir, "projects", names, map[string]any{"meta": meta, "projects": names}))
	pages, _ := fs.Glob(os.DirFS(dir), "*/index.html")
	for _, page := range pages {
		if name := filepath.Dir(page); projects[name] == nil {
			errs = append(errs, removeBothForms(filepath.Join(dir, name)))
		}
	}
	return errors.Join(errs...)
}

func writeBothForms(dir, page string, data, asJSON any) error {
	jsonPage := filepath.Join(dir, "index.json")
	// Once our page is beside it, another's JSON would pass for ours.
	if err := owned.Check(jsonPage, isSimpleJSON); err != nil {
		return err
	}
	if err := render(filepath.Join(dir, "index.html"), isSimplePage, page, data); err != nil {
		return err
	}
	return owned.Write(jsonPage, isSimpleJSON, store.JSON(asJSON))
}

func removeBothForms(dir string) error {
	page := filepath.Join(dir, "index.html")
	if !owned.Is(page, isSimplePage) {
		return nil
	}
	err := errors.Join(owned.Remove(filepath.Join(dir, "index.json"), isSimpleJSON), owned.Remove(page, isSimplePage))
	if info, statErr := os.Lstat(dir); statErr == nil && info.IsDir() {
		// This fails if the folder has other files, and then it stays.
		_ = os.Remove(dir)
	}
	return err
}

// link escapes a path's + too, which S3 would take for a space.
func link(path string) string {
	return strings.ReplaceAll((&url.URL{Path: path}).EscapedPath(), "+", "%2B")
}
