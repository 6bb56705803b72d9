package pipeline

import (
	"context"
	"crypto/sha256"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"strings"

	"github.com/klauspost/compress/gzip"

	"github.com/tfwheel/tfwheel/internal/archive"
	"github.com/tfwheel/tfwheel/internal/fetch"
	"github.com/tfwheel/tfwheel/internal/finding"
	"github.com/tfwheel/tfwheel/internal/plan"
	"github.com/tfwheel/tfwheel/internal/recipe"
	"github.com/tfwheel/tfwheel/internal/redact"
	"github.com/tfwheel/tfwheel/internal/store"
	"github.com/tfwheel/tfwheel/workspace"
)

// ownArchives is the address of archives that only the relay has. Old Bazels take none from a file address.
const ownArchives = "https://override.invalid/"

// resolveOverride brings an override into the form that its repository's rule takes, so that the rule,
// with its build file and the tree's patches, stays. It also returns a form that names no local path.
func (s *Session) resolveOverride(ctx context.Context, w *workspace.Workspace, o recipe.Override) (plan.Override, recipe.Override, error) {
	declared, err := w.Find(o.Name)
	if err != nil && !o.Transitive {
		return plan.Override{}, o, err
	}
	resolved := plan.Override{Override: workspace.Override{Name: o.Name}, Transitive: err != nil}
	if declared.Git && o.Commit != "" {
		o.URL = redact.URL(o.URL)
		resolved.URL, resolved.Commit, resolved.Pin = o.URL, string(o.Commit), "commit "+string(o.Commit)
		return resolved, o, nil
	}
	if o, err = s.asArchive(ctx, o, declared.StripPrefix); err != nil {
		return resolved, o, fmt.Errorf("the override of %s: %w", o.Name, err)
	}
	resolved.Pin = "sha256 " + o.SHA256
	if !declared.Git && !resolved.Transitive {
		resolved.URL, resolved.SHA256, resolved.StripPrefix = o.URL, o.SHA256, o.StripPrefix
		return resolved, o, nil
	}
	dir, _, err := s.sources.Unpack(ctx, o.URL, o.SHA256)
	if err != nil {
		return resolved, o, err
	}
	if resolved.Path = archive.Top(dir); o.StripPrefix != nil {
		resolved.Path = filepath.Join(dir, *o.StripPrefix)
	}
	// Bazel takes a folder for a repository only with this file.
	marker := filepath.Join(resolved.Path, "WORKSPACE")
	if _, err = os.Stat(marker); err != nil {
		err = os.WriteFile(marker, nil, 0o644)
	}
	return resolved, o, err
}

// asArchive returns the override as an HTTP address with a digest, packing a folder or a commit under prefix.
func (s *Session) asArchive(ctx context.Context, o recipe.Override, prefix string) (recipe.Override, error) {
	if o.SHA256 != "" {
		if !fetch.IsHTTP(o.URL) {
			name, _, _ := strings.Cut(path.Base(o.URL), "?")
			address := ownArchives + o.Name + "/" + name
			s.sources.Fetch.Mirrors = append(s.sources.Fetch.Mirrors, fetch.Mirror{Prefix: address, URL: o.URL})
			o.URL = address
		}
		o.URL = redact.URL(o.URL)
		return o, nil
	}
	files := os.DirFS(o.Path)
	if info, err := os.Stat(o.Path); o.Path != "" && (err != nil || !info.IsDir()) {
		return o, finding.Errorf(finding.SourceUnavailable, "%s is not a folder", o.Path).WithFix("Mend its path. An archive goes in url, with its sha256.")
	}
	if o.Commit != "" {
		if o.URL == "" {
			return o, finding.Errorf(finding.RecipeInvalid, "the tree takes it from an archive, so a commit needs its repository").WithFix("Add the git url.")
		}
		snapshot, err := s.sources.Open(ctx, o.URL, string(o.Commit))
		if err != nil {
			return o, err
		}
		if snapshot.Findings.Failed() {
			return o, snapshot.Findings
		}
		files = snapshot.FS
	}
	digest, err := packOnce(s.store, files, prefix)
	address := ownArchives + o.Name + "/" + o.Name + ".tar.gz"
	return recipe.Override{Name: o.Name, URL: address, SHA256: digest, StripPrefix: &prefix, Transitive: o.Transitive}, err
}

// packOnce is packInto, less the compressing where files of this content have been packed before.
func packOnce(s *store.Store, files fs.FS, prefix string) (string, error) {
	content := sha256.New()
	if err := archive.Pack(content, files, prefix); err != nil {
		return "", err
	}
	address := fmt.Sprintf("%s%x.tar", ownArchives, content.Sum(nil))
	if digest := s.Recall(address); s.Has(digest) {
		return digest, nil
	}
	digest, err := packInto(s, files, prefix)
	if err != nil {
		return "", err
	}
	return digest, s.Remember(address, digest)
}

// packInto keeps the files as a .tar.gz, and returns its digest.
func packInto(s *store.Store, files fs.FS, prefix string) (string, error) {
	return s.Add(func(w io.Writer) error {
		compressed, _ := gzip.NewWriterLevel(w, gzip.BestSpeed)
		if err := archive.Pack(compressed, files, prefix); err != nil {
			return err
		}
		return compressed.Close()
	})
}
