package pipeline

import (
	"cmp"
	"context"
	"fmt"
	"io/fs"
	"path/filepath"
	"slices"

	"github.com/tfwheel/tfwheel/internal/archive"
	"github.com/tfwheel/tfwheel/internal/finding"
	"github.com/tfwheel/tfwheel/internal/host"
	"github.com/tfwheel/tfwheel/internal/lock"
	"github.com/tfwheel/tfwheel/internal/plan"
	"github.com/tfwheel/tfwheel/internal/recipe"
	"github.com/tfwheel/tfwheel/internal/source"
	"github.com/tfwheel/tfwheel/internal/tree"
	"github.com/tfwheel/tfwheel/patches"
	"github.com/tfwheel/tfwheel/toolchains"
	"github.com/tfwheel/tfwheel/workspace"
)

// gathered is what a plan is made from.
type gathered struct {
	plan.Inputs
	// problems leave a plan possible, and a build not.
	problems finding.List
	// portable are the overrides in the form that a bundle stores.
	portable []recipe.Override
	// patchedTree is the source with the recipe's patches.
	patchedTree fs.FS
}

func (g *gathered) readPatches(paths []string) (read []plan.Patch) {
	for _, path := range paths {
		text, err := recipe.ReadText(path, recipe.MaxPatchBytes)
		if err != nil {
			g.problems.Add(finding.Errorf(finding.PatchFailed, "cannot read a patch: %v", err).WithFix("Name the patch file, by a path that is relative to the recipe's folder."))
			continue
		}
		read = append(read, plan.Patch{Name: filepath.Base(path), Text: text})
	}
	return read
}

func (s *Session) openSource(ctx context.Context, locked *lock.Lock) (*source.Snapshot, error) {
	if s.bundled != nil {
		return s.bundled.source, nil
	}
	ref := string(s.Recipe.Source.Ref)
	// A folder that is read as it is stays so, and the lock's digest judges it.
	// Another ref than the lock's is resolved as ever, and the lock's commit judges it.
	if locked != nil && locked.Source.Commit != "" && (ref != "" && ref == locked.Settings["ref"] || ref == "" && locked.Source.URL != "") {
		ref = locked.Source.Commit
	}
	var err error
	if s.snapshots[ref] == nil {
		s.snapshots[ref], err = s.sources.Open(ctx, s.Recipe.Source.URL, ref)
	}
	if err != nil {
		delete(s.snapshots, ref)
	}
	return s.snapshots[ref], err
}

// gather gets the source and the other inputs that the recipe names, and reads the tree.
func (s *Session) gather(ctx context.Context, j job, locked *lock.Lock) (*gathered, error) {
	snapshot, err := s.openSource(ctx, locked)
	if err != nil {
		return nil, err
	}
	g := &gathered{}
	overlay := patches.NewOverlay(snapshot.FS)
	for _, patch := range g.readPatches(s.Recipe.Patches) {
		edits, err := patches.Unified(overlay, patch.Name, patch.Text)
		g.problems.Add(finding.From(err)...)
		overlay.Apply(edits...)
	}
	g.patchedTree = overlay
	r := *j.recipe
	g.Inputs = plan.Inputs{
		Wish:  plan.Wish{Recipe: &r, Python: j.python, Machine: s.Machine, Locked: locked},
		Store: s.store, Source: snapshot, Patched: overlay.Edits(), ClosedDevices: host.ClosedDevices(),
		Disk: host.DiskOf(s.outputRoot()), Offline: s.Offline, ReadDependency: s.dependencyReader(ctx),
	}
	if r.Platform != "" {
		if err := g.describe(r.Platform); err != nil {
			return nil, err
		}
	}
	if g.Tree, err = tree.Read(overlay); err != nil {
		return nil, err
	}
	if g.Workspace, err = workspace.Read(overlay); err != nil {
		return nil, err
	}
	s.addOverrides(ctx, g)
	s.addTags(ctx, g)
	g.problems.Add(g.ReadToolchainRules()...)
	if r.CUDA != nil && r.CUDA.CuDNNArchive != "" {
		cuda := *r.CUDA
		dir, _, err := s.sources.Unpack(ctx, cuda.CuDNNArchive, "")
		if err == nil {
			cuda.CuDNNPath = archive.Top(dir)
		} else {
			g.problems.Add(finding.Errorf(finding.CuDNNMismatch, "cannot read cuDNN's archive: %v", err).
				WithFix("Download it from NVIDIA's cuDNN Archive, and mend [cuda] cudnn_archive, which is relative to the recipe's folder."))
		}
		r.CUDA = &cuda
	}
	return g, context.Cause(ctx)
}

// describe puts another system in this machine's place. It is taken to be as large.
func (g *gathered) describe(platform string) error {
	other, err := host.Describe(platform)
	if other.Cores, other.MemoryMB = g.Machine.Cores, g.Machine.MemoryMB; other.Arch == g.Machine.Arch {
		other.CPULevel = g.Machine.CPULevel
	}
	g.Machine, g.Described, g.Disk, g.ClosedDevices = other, true, host.Disk{}, nil
	return err
}

func (s *Session) outputRoot() string {
	return cmp.Or(plan.OutputRoot(s.Recipe, s.Machine), s.store.Path())
}

// inventory is the machine's tools as a plan asks for them.
type inventory struct {
	ctx context.Context
	*Session
}

func (i inventory) Find(kind toolchains.Kind) []toolchains.Tool {
	if i.Recipe.Platform != "" {
		return nil
	}
	if kind == toolchains.Conda && i.bundled != nil && i.bundled.conda != "" {
		return []toolchains.Tool{{Kind: kind, Path: i.bundled.conda}}
	}
	return i.finder.Find(i.ctx, kind)
}

func (i inventory) At(kind toolchains.Kind, path string) (toolchains.Tool, error) {
	if i.Recipe.Platform != "" {
		return toolchains.Tool{Kind: kind, Path: path}, nil
	}
	return toolchains.At(i.ctx, kind, path)
}

func (i inventory) Macros(compiler toolchains.Tool, flags []string) (string, error) {
	return toolchains.Macros(i.ctx, compiler.Path, flags...)
}

// decide makes the plan for one wheel, from the tools that are installed now.
func (s *Session) decide(ctx context.Context, g *gathered) (*plan.Plan, error) {
	kit := plan.Choose(g.Wish, inventory{ctx, s})
	if ctx.Err() != nil {
		// Tools whose probes were cut short look absent.
		return nil, context.Cause(ctx)
	}
	g.Kit = kit
	if g.UsesLocalPython() && kit.Python.Headers != "" {
		var err error
		if g.LocalPython.URL, g.LocalPython.SHA256, err = s.packPython(ctx, kit.Python); err != nil {
			return nil, fmt.Errorf("preparing %s as the hermetic Python: %w", kit.Python.Path, err)
		}
	}
	p := plan.Make(g.Inputs)
	ref := p.Source.Ref
	if g.Locked != nil {
		ref = g.Locked.Settings["ref"]
	}
	if ref != "" {
		p.Lock.Settings["ref"] = ref
	}
	p.Findings = slices.Concat(g.problems.Allow(s.Recipe.Allow), p.Findings, s.differences(g.Locked, knownSoFar(p, g.Locked)))
	return p, nil
}

// replan decides anew. If that is stopped, the last plan stays.
func (b *build) replan(ctx context.Context) error {
	p, err := b.decide(ctx, b.in)
	if err == nil {
		b.plan = p
	}
	return err
}

// Plans returns a plan for each wheel of the recipe. It gets the source, and installs and builds nothing.
func (s *Session) Plans(ctx context.Context) ([]*plan.Plan, error) {
	var plans []*plan.Plan
	for _, j := range s.jobs() {
		g, err := s.gatherFor(ctx, j)
		if err != nil {
			return plans, err
		}
		p, err := s.decide(ctx, g)
		if err != nil {
			return plans, err
		}
		// These are only links and scripts, and with them the plan's answers can be tried by hand.
		if err := s.arrange(ctx, p); err != nil {
			return plans, fmt.Errorf("laying out the toolchains: %w", err)
		}
		plans = append(plans, p)
	}
	return plans, nil
}

func (s *Session) gatherFor(ctx context.Context, j job) (*gathered, error) {
	locked, err := s.findLock(j)
	if err != nil {
		return nil, err
	}
	return s.gather(ctx, j, locked)
}
