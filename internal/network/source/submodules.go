package source

import (
	"context"
	"fmt"
	"net/url"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/go-git/go-git/v5/config"
	"github.com/go-git/go-git/v5/plumbing/filemode"
	"github.com/go-git/go-git/v5/plumbing/object"

	"github.com/tfwheel/tfwheel/internal/text/finding"
	"github.com/tfwheel/tfwheel/internal/text/redact"
)

// mountSubmodules brings in the submodules of the repository that is mounted at dir.
func (c Cache) mountSubmodules(ctx context.Context, snapshot *Snapshot, tree *gitFS, dir, parent string) error {
	text, err := tree.ReadFile(path.Join(dir, ".gitmodules"))
	if err != nil {
		return nil
	}
	for _, module := range Modules(text) {
		at := path.Join(dir, module.Path)
		link, err := tree.find(at)
		if err != nil || link.TreeEntry.Mode != filemode.Submodule {
			continue
		}
		address := relativeTo(parent, module.URL)
		repo, commit, err := c.findCommit(ctx, filepath.Join(tree.mounts[dir].repository.dir, "modules", module.name), link.Hash.String())
		if err != nil {
			repo, commit, err = c.findCommit(ctx, address, link.Hash.String())
		}
		if ctx.Err() != nil {
			return context.Cause(ctx)
		}
		if err != nil {
			snapshot.Findings.Add(finding.From(fmt.Errorf("the submodule %s: %w", at, err))...)
			continue
		}
		snapshot.Submodules = append(snapshot.Submodules, Submodule{Path: at, URL: redact.URL(module.URL), Commit: link.Hash.String()})
		tree.mounts[at] = gitEntry{object.TreeEntry{Name: link.Name(), Mode: filemode.Dir, Hash: commit.TreeHash}, repo}
		if err := c.mountSubmodules(ctx, snapshot, tree, at, address); err != nil {
			return err
		}
	}
	return nil
}

// DropSubmodules leaves the folder of each submodule of a commit empty.
func (s *Snapshot) DropSubmodules() {
	if tree, isCommit := s.FS.(*gitFS); isCommit {
		tree.mounts, s.Submodules = map[string]gitEntry{".": tree.mounts["."]}, nil
	}
}

// Modules reads a .gitmodules file, in the order of its paths.
func Modules(text []byte) []Submodule {
	parsed := config.NewModules()
	_ = parsed.Unmarshal(text)
	var modules []Submodule
	for _, module := range parsed.Submodules {
		modules = append(modules, Submodule{Path: module.Path, URL: module.URL, name: module.Name})
	}
	slices.SortFunc(modules, func(a, b Submodule) int { return strings.Compare(a.Path, b.Path) })
	return modules
}

// relativeTo resolves a submodule's address, which git reads as relative to the parent's if it starts with a dot.
func relativeTo(parent, address string) string {
	if !strings.HasPrefix(address, "./") && !strings.HasPrefix(address, "../") {
		return address
	}
	if base, err := url.Parse(parent); err == nil && strings.Contains(parent, "://") {
		return base.JoinPath(address).String()
	}
	if host, dir, isSSH := strings.Cut(parent, ":"); isSSH && !strings.Contains(host, "/") {
		return host + ":" + path.Join(dir, address)
	}
	return path.Join(parent, address)
}
