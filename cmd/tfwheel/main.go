// Command tfwheel turns a short recipe into a TensorFlow wheel that has been installed and tested.
package main

import (
	"context"
	"os"
	"os/signal"
	"runtime/debug"
	"syscall"
	"time"

	"github.com/urfave/cli/v2"

	"github.com/tfwheel/tfwheel/internal/engine"
	"github.com/tfwheel/tfwheel/internal/launcher"
)

func main() { os.Exit(run(os.Args)) }

func run(args []string) int {
	if len(args) > 1 && args[1] == launcher.Subcommand {
		return launcher.Main(args[2:])
	}
	if len(args) == 3 && args[1] == engine.WatchdogSubcommand {
		return engine.Watch(args[2])
	}
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM, syscall.SIGHUP)
	defer stop()
	// A second Ctrl-C ends us at once, and the first does in time even if some work never looks up.
	context.AfterFunc(ctx, func() {
		stop()
		time.AfterFunc(30*time.Second, func() { os.Exit(exitInterrupted) })
	})

	var outcome result
	app := &cli.App{
		Name: "tfwheel", Usage: "build TensorFlow from source into a tested wheel", Version: buildVersion(),
		DisableSliceFlagSeparator: true,
		Commands:                  commands(&outcome),
		ExitErrHandler:            func(*cli.Context, error) {},
	}
	strict(app)
	err := app.RunContext(ctx, flagsFirst(app, args))
	return outcome.print(ctx, wantsJSON(args), err)
}

func commands(r *result) []*cli.Command {
	return []*cli.Command{
		initCommand(r), doctorCommand(r), planCommand(r), buildCommand(r), depsCommand(r),
		bundleCommand(r), inspectCommand(r), verifyCommand(r), explainCommand(r), installCommand(r), indexCommand(r), cacheCommand(r),
		schemaCommand(r), completionCommand(r),
	}
}

func buildVersion() string {
	if info, ok := debug.ReadBuildInfo(); ok {
		return info.Main.Version
	}
	return "unknown"
}
