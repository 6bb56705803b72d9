package bazelrc

import (
	"fmt"
	"regexp"
	"strings"

	"github.com/tfwheel/tfwheel/internal/text/version"
)

// lifetimes has the flags that not every Bazel knows: the first version to which each is passed,
// and the first to which it no longer is. The spans err on the narrow side, and agree with
// `bazel help` in 0.2.2b, 0.17.2, 0.18, 0.24.1, 0.26.1, 0.28.1, 0.29, 2.1, 4.2.2, 5.4.1, 7.7.1 and 9.0.
var lifetimes = map[string]struct{ since, until string }{
	"--nomaster_bazelrc":               {"0", "0.18"},
	"--nosystem_rc":                    {"0.18", ""},
	"--nohome_rc":                      {"0.18", ""},
	"--action_env":                     {"0.4.5", ""},
	"--host_action_env":                {"4.2.2", ""},
	"--repo_env":                       {"0.26.1", ""},
	"--host_copt":                      {"0.2.2", ""},
	"--host_cxxopt":                    {"0.11", ""},
	"--host_linkopt":                   {"0.15", ""},
	"--distinct_host_configuration":    {"0", "6"},
	"--genrule_strategy":               {"0", "0.27"},
	"--override_repository":            {"0.5.4", ""},
	"--disk_cache":                     {"0.15", ""},
	"--remote_cache":                   {"0.26.1", ""},
	"--remote_download_outputs":        {"1", ""},
	"--build_event_json_file":          {"4", ""},
	"--profile":                        {"4", ""},
	"--repository_cache":               {"0.15", ""},
	"--http_timeout_scaling":           {"0.26", ""},
	"--experimental_downloader_config": {"5.1", "9"},
	"--downloader_config":              {"9", ""},

	"--build_event_json_file_path_conversion":                {"4", ""},
	"--incompatible_list_based_execution_strategy_selection": {"0.26.1", "0.27"},
}

var plainWord = regexp.MustCompile(`^[\w@%+=:,./-]+$`)

// Knows reports whether a Bazel version takes a flag. A flag that is not in the table is taken to be known.
func Knows(bazel, flag string) bool {
	name, _, _ := strings.Cut(flag, "=")
	span, listed := lifetimes[name]
	return !listed || version.AtLeast(bazel, span.since) && (span.until == "" || !version.AtLeast(bazel, span.until))
}

// Spell returns those of the flags that a Bazel version knows.
func Spell(bazel string, flags ...string) []string {
	var known []string
	for _, flag := range flags {
		if Knows(bazel, flag) {
			known = append(known, flag)
		}
	}
	return known
}

// Resources returns the flags that hold a Bazel version to so many jobs and so much memory.
func Resources(bazel string, jobs, memoryMB int) []string {
	flags := []string{fmt.Sprintf("--jobs=%d", jobs)}
	switch {
	case version.AtLeast(bazel, "7.1"):
		return append(flags, fmt.Sprintf("--local_resources=memory=%d", memoryMB), fmt.Sprintf("--local_resources=cpu=%d", jobs))
	case version.AtLeast(bazel, "0.26"):
		return append(flags, fmt.Sprintf("--local_ram_resources=%d", memoryMB), fmt.Sprintf("--local_cpu_resources=%d", jobs))
	}
	return append(flags, fmt.Sprintf("--local_resources=%d,%d,1.0", memoryMB, jobs))
}

// Lines returns an rc file's lines that give each flag to a command. The format has no
// way to write a line break within a flag, so one becomes a space.
func Lines(command string, flags ...string) string {
	var text strings.Builder
	for _, flag := range flags {
		if !plainWord.MatchString(flag) {
			flag = `"` + strings.NewReplacer(`\`, `\\`, `"`, `\"`, "\n", " ", "\r", " ").Replace(flag) + `"`
		}
		text.WriteString(command + " " + flag + "\n")
	}
	return text.String()
}

// Redirect is one rule for Bazel's downloader: addresses under From are taken from under To.
type Redirect struct{ From, To string }

// DownloaderConfig returns the text of the file that --downloader_config names.
func DownloaderConfig(redirects []Redirect) string {
	var text strings.Builder
	for _, r := range redirects {
		// Bazel matches an address without its scheme, and reads the target as a Java replacement.
		_, from, _ := strings.Cut(r.From, "://")
		to := strings.NewReplacer(`\`, `\\`, `$`, `\$`, " ", "%20").Replace(r.To)
		fmt.Fprintf(&text, "rewrite %s(.*) %s$1\n", regexp.QuoteMeta(from), to)
	}
	return text.String()
}
