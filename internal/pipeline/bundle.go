package pipeline

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/tfwheel/tfwheel/internal/bundle"
	"github.com/tfwheel/tfwheel/internal/fetch"
	"github.com/tfwheel/tfwheel/internal/finding"
	"github.com/tfwheel/tfwheel/internal/lock"
	"github.com/tfwheel/tfwheel/internal/recipe"
	"github.com/tfwheel/tfwheel/internal/redact"
	"github.com/tfwheel/tfwheel/internal/relay"
	"github.com/tfwheel/tfwheel/internal/report"
	"github.com/tfwheel/tfwheel/toolchains"
)

// The names of a bundle's files that are not downloads, which go by their address.
const (
	sourceFile = "source"
	bazelFile  = "bazel"
	condaFile  = "micromamba"
	cudnnFile  = "cudnn"
	patchFile  = "patch "
	gitFile    = "git "
	// overridePatchFile starts the name of a dependency's patch, whose rest is its path in the bundle's recipe.
	overridePatchFile = "override-patch "
)

type bundler struct {
	*Session
	bundle.Manifest
	recipe recipe.Recipe
	errs   []error
}

// CreateBundle builds, which records all that is really fetched and proves it enough, and writes that to path.
func (s *Session) CreateBundle(ctx context.Context, path string) ([]report.Report, *bundle.Manifest, error) {
	if err := bundle.CheckPlace(path); err != nil {
		return nil, nil, err
	}
	k := &bundler{Session: s, Manifest: bundle.Manifest{Format: bundle.Format}}
	var reports []report.Report
	var last *build
	for _, j := range s.jobs() {
		last = s.build(ctx, j)
		if reports = append(reports, last.report); last.report.Findings.Failed() || ctx.Err() != nil {
			return reports, nil, context.Cause(ctx)
		}
		k.addBuild(ctx, last)
	}
	s.observer.Say("writing " + path)
	k.addRecipe(ctx, last)
	if err := errors.Join(k.errs...); err != nil {
		return reports, nil, err
	}
	return reports, &k.Manifest, bundle.Write(ctx, path, k.Manifest, s.store)
}

func (k *bundler) add(name, digest string, err error) {
	if err != nil {
		k.errs = append(k.errs, fmt.Errorf("bundling %s: %w", name, err))
	} else if !slices.ContainsFunc(k.Files, func(f bundle.File) bool { return f.Name == name && f.SHA256 == digest }) {
		k.Files = append(k.Files, bundle.File{Name: name, SHA256: digest})
	}
}

func (k *bundler) addDownload(ctx context.Context, d lock.Download) {
	file, err := k.sources.Fetch.Get(ctx, fetch.Request{Name: d.Name, URLs: []string{d.URL}, SHA256: d.SHA256})
	k.add(d.URL, file.SHA256, err)
}

func (k *bundler) addFile(name, path string) {
	digest, err := k.store.AddFile(path)
	k.add(name, digest, err)
}

func (k *bundler) addRepository(ctx context.Context, r lock.Repository) {
	dir, _, err := k.sources.Whole(ctx, r.Name, r.URL, r.Commit)
	digest := ""
	if err == nil {
		digest, err = packInto(k.store, os.DirFS(dir), "")
	}
	k.add(gitFile+r.URL, digest, err)
}

func (k *bundler) addBuild(ctx context.Context, b *build) {
	l := b.lockNow()
	for _, d := range slices.Concat(l.Downloads, l.Pages) {
		k.addDownload(ctx, d)
	}
	for _, r := range l.Repositories {
		k.addRepository(ctx, r)
	}
	for _, tool := range l.Toolchains {
		for _, p := range tool.Packages {
			k.addDownload(ctx, lock.Download{URL: p.URL, SHA256: p.SHA256})
		}
	}
	// A plan reads these, whether or not Bazel does.
	for _, d := range b.plan.DependenciesRead {
		k.addDownload(ctx, lock.Download{Name: d.Name, URL: relay.Address(d), SHA256: d.SHA256})
	}
	k.Pages, l.Pages = append(k.Pages, l.Pages...), nil
	k.Locks = append(k.Locks, l)
	k.recipe.Python.Version = append(k.recipe.Python.Version, l.Settings["python"])
}

// addRecipe adds the files that the recipe names, and the recipe with no path, mirror or secret of this site.
func (k *bundler) addRecipe(ctx context.Context, b *build) {
	r := *k.Session.Recipe
	r.Python.Version, r.Python.Path, r.Compiler.Path = k.recipe.Python.Version, "", ""
	r.Source, r.Dir, r.Mirrors, r.Overrides = recipe.Source{URL: k.Locks[0].Source.URL}, "", nil, slices.Clone(b.in.portable)
	r.Network = recipe.Network{PipIndex: *k.pipIndex}
	r.Bazel = recipe.Bazel{Version: r.Bazel.Version, Targets: r.Bazel.Targets, Flags: r.Bazel.Flags}
	files, err := b.sourceFiles()
	digest := ""
	if err == nil {
		digest, err = packInto(k.store, b.in.Source.Only(files), "")
	}
	k.add(sourceFile, digest, err)
	r.Patches = nil
	for i, path := range k.Session.Recipe.Patches {
		r.Patches = append(r.Patches, fmt.Sprintf("%d/%s", i+1, filepath.Base(path)))
		k.addFile(patchFile+r.Patches[i], path)
	}
	for i, o := range r.Overrides {
		r.Overrides[i].Patches = nil
		for j, path := range o.Patches {
			name := fmt.Sprintf("%s/%d/%s", o.Name, j+1, filepath.Base(path))
			r.Overrides[i].Patches = append(r.Overrides[i].Patches, name)
			k.addFile(overridePatchFile+name, path)
		}
		if _, isLocal := fetch.LocalPath(o.URL); o.SHA256 != "" {
			k.addDownload(ctx, lock.Download{Name: o.Name, URL: o.URL, SHA256: o.SHA256})
		} else if isLocal {
			// Bazel clones from a folder by itself, so the relay has not seen this one.
			k.addRepository(ctx, lock.Repository{URL: o.URL, Commit: string(o.Commit)})
		}
	}
	r.Accelerators = slices.Clone(r.Accelerators)
	for i := range r.Accelerators {
		r.Accelerators[i].CUDA = k.portableCUDA(r.Accelerators[i].CUDA, fmt.Sprint(cudnnFile, i))
	}
	r.CUDA = k.portableCUDA(r.CUDA, cudnnFile)
	// These two are single files that run anywhere. The machine's other tools cannot travel.
	if bazel := b.in.Kit.Bazel; bazel.Request == nil && bazel.Prefix == "" {
		k.addFile(bazelFile, bazel.Path)
	}
	if clients := (inventory{ctx, k.Session}).Find(toolchains.Conda); len(clients) > 0 && filepath.Base(clients[0].Path) == condaFile && clients[0].Prefix == "" {
		k.addFile(condaFile, clients[0].Path)
	}
	hidden, err := redact.JSON(r)
	if err == nil {
		k.Manifest.Recipe, err = json.Marshal(hidden)
	}
	k.errs = append(k.errs, err)
}

// portableCUDA adds cuDNN's archive under a name, and returns the table with that name for its only path.
func (k *bundler) portableCUDA(table *recipe.CUDA, name string) *recipe.CUDA {
	if table == nil {
		return nil
	}
	cuda := *table
	if cuda.Path, cuda.CuDNNPath, cuda.NCCLPath = "", "", ""; cuda.CuDNNArchive != "" {
		k.addFile(name, cuda.CuDNNArchive)
		cuda.CuDNNArchive = name
	}
	return &cuda
}

// Unbundled returns a note of the tools that a bundle's builds took from the machine, which the next one must have too.
func Unbundled(m *bundle.Manifest) finding.List {
	hasBazel := slices.ContainsFunc(m.Files, func(f bundle.File) bool { return f.Name == bazelFile })
	var names []string
	for _, l := range m.Locks {
		for _, tool := range l.Toolchains {
			name := strings.TrimSpace(tool.Kind.Title() + " " + tool.Version)
			if len(tool.Packages) == 0 && (tool.Kind != toolchains.Bazel || !hasBazel) && !slices.Contains(names, name) {
				names = append(names, name)
			}
		}
	}
	if len(names) == 0 {
		return nil
	}
	return finding.List{finding.Notef(finding.ToolchainMissing, "the machine that builds from this bundle must have its own %s", strings.Join(names, ", ")).
		WithFix("To have them in the bundle, create it with [toolchains] managed = true.")}
}
