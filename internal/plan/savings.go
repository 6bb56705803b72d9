package plan

import (
	"cmp"
	"strings"

	"github.com/tfwheel/tfwheel/bazelrc"
	"github.com/tfwheel/tfwheel/internal/finding"
	"github.com/tfwheel/tfwheel/internal/redact"
	"github.com/tfwheel/tfwheel/internal/store"
	"github.com/tfwheel/tfwheel/internal/version"
	"github.com/tfwheel/tfwheel/toolchains"
)

// QuickStartFlags returns the startup options that shorten a call of Bazel which has no server to go back to.
func (p *Plan) QuickStartFlags() []string {
	// On few cores, the optimising JIT takes more from a short run than it gives back. Later Bazels work longer, and hash in Java.
	if p.in.Machine.Cores > 4 || version.AtLeast(p.Bazel.Version, "0.5") {
		return nil
	}
	return []string{"--host_jvm_args=-XX:TieredStopAtLevel=1"}
}

// SavingFlags returns the options by which a build compiles less than one by hand.
func (p *Plan) SavingFlags() (flags []string) {
	bazel, kit, settings := p.Bazel.Version, p.in.Kit, p.in.Recipe.Bazel
	// Windows has no PIC.
	if bazelrc.Knows(bazel, "--distinct_host_configuration") && p.in.Machine.OS != "windows" {
		// Each source is then compiled once, and not as PIC, as non-PIC and as a host tool.
		flags = append(flags, "--force_pic", "--distinct_host_configuration=false")
	}
	if p.Layout.Launcher && len(flags) == 0 {
		// The launcher gives the build's tools the wheel's objects, which are PIC.
		flags = append(flags, "--force_pic")
	}
	if !bazelrc.Knows(bazel, "--disk_cache") {
		return flags
	}
	// Bazel knows a compiler by its path alone, and would take an earlier one's objects from a cache.
	toolchain := "TFWHEEL_TOOLCHAIN=" + store.Key(identity(kit.Compiler), kit.Compiler.Glibc, identity(kit.CUDA))
	if kit.ROCm.Kind != "" {
		toolchain += store.Key(identity(kit.ROCm))
	}
	if kit.CuDNN.Path != "" {
		toolchain += store.Key(identity(kit.CuDNN), identity(kit.NCCL))
	}
	flags = append(flags, "--action_env="+toolchain, "--host_action_env="+toolchain, "--remote_download_outputs=all")
	remotes := p.Remotes()
	// Earlier Bazels refuse a disk cache beside some kinds of remote.
	if settings.DiskCache != "false" && (len(remotes) == 0 || version.AtLeast(bazel, "5")) {
		flags = append(flags, "--disk_cache="+cmp.Or(string(settings.DiskCache), p.in.Store.Path("actions")))
	}
	for _, remote := range remotes {
		flags = append(flags, remote.Flag+"="+redact.URL(remote.Address))
	}
	if len(remotes) > 0 {
		flags = append(flags, "--remote_local_fallback", "--remote_instance_name="+settings.RemoteInstance)
		if settings.RemoteReadOnly {
			flags = append(flags, "--remote_upload_local_results=false")
		}
		if settings.RemoteExecutor != "" {
			flags = append(flags, "--incompatible_list_based_execution_strategy_selection", "--spawn_strategy=remote,standalone")
		}
	}
	return bazelrc.Spell(bazel, flags...)
}

// oldestForLauncher are the compilers that first had all the options that the launcher gives.
var oldestForLauncher = map[toolchains.Kind]string{toolchains.GCC: "8", toolchains.Clang: "11"}

// usesLauncher reports whether compiles share their work. isWrapped says that the compiler's path lies in the cache anyway.
func (p *Plan) usesLauncher(isWrapped bool) bool {
	r, kit := p.in.Recipe, p.in.Kit
	if !r.Compiler.SharesWork() {
		return false
	}
	oldest, isKnown := oldestForLauncher[kit.Compiler.Kind]
	if !isKnown || !version.AtLeast(kit.Compiler.Version, oldest) || kit.TreeCompiler || kit.ByClang || r.ROCm != nil {
		return false
	}
	// The compiler's path is in each cache key, and one in our cache would keep other users from finding these objects.
	sharesObjects := r.Bazel.RemoteCache != "" || r.Bazel.DiskCache != "" && r.Bazel.DiskCache != "false"
	return p.actionsRunInOutputBase() && r.Bazel.RemoteExecutor == "" && (isWrapped || !sharesObjects)
}

// Remote is a server that Bazel is given by a flag.
type Remote struct{ Flag, Address string }

// Remotes returns the remote cache and executor that the build uses.
func (p *Plan) Remotes() (remotes []Remote) {
	settings := p.in.Recipe.Bazel
	for _, remote := range []Remote{{"--remote_cache", settings.RemoteCache}, {"--remote_executor", settings.RemoteExecutor}} {
		if remote.Address != "" && !p.in.Offline && bazelrc.Knows(p.Bazel.Version, "--remote_cache") {
			remotes = append(remotes, remote)
		}
	}
	return remotes
}

func (p *Plan) checkRemotes() {
	switch settings := p.in.Recipe.Bazel; {
	case settings.RemoteCache+settings.RemoteExecutor == "" || p.in.Offline:
	case len(p.Remotes()) == 0:
		p.Findings.Add(finding.Warnf(finding.RemoteUnusable, "Bazel %s is too old for a remote cache or executor, so it builds everything here", p.Bazel.Version).
			WithFix("Nothing to do. They work from Bazel 0.26.1 on."))
	case strings.HasPrefix(p.Layout.CC, p.in.Store.Path()):
		p.Findings.Add(finding.Notef(finding.RemoteUnusable, "the compiler lies in the cache, so only machines that have it at %s share this build's objects", p.Layout.CC).
			WithFix("Give TFWHEEL_CACHE the same path on each machine."))
	}
}
