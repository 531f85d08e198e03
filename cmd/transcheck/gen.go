package main

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"time"

	"transcheck/internal/campaign"
	"transcheck/internal/safefile"
	"transcheck/prove/refute"
	"transcheck/trans"
)

type genCmd struct {
	Rules    string        `arg:"" predictor:"rules" help:"A .trans file, or a standard rule or strategy."`
	Output   string        `short:"o" placeholder:"DIR" help:"Write the tests into DIR, and not to standard output."`
	Count    int           `placeholder:"N" help:"Look for N programs, over all shards. By default, three for each goal."`
	Shard    string        `default:"1/1" placeholder:"I/N" help:"Do only the Ith of N parts of the work."`
	To       string        `enum:"ir,c" default:"ir" help:"With c, also write each test as a C program that checks itself."`
	CC       string        `name:"cc" placeholder:"COMMAND" help:"Compile and run the C, and keep the tests that go wrong. No shell is used."`
	Deadline time.Duration `default:"20s" help:"The time that --cc allows to compile a test, and to run it."`
	featuresFlag
	seedFlag
	jsonFlag
}

func (*genCmd) Help() string {
	return `In some of the programs the rule fires. In the others, exactly one conjunct of its condition keeps it from firing.
Each comes with an input and the outcome that it must have. The exit status is 1 if there is no test, or with --cc,
if the compiler gets one wrong.

Examples:

	transcheck gen copy_prop -o tests
	transcheck gen interchange --count 4000 --shard 3/16 -o tests
	transcheck gen hoist --cc 'gcc -O3' -o failures`
}

func (c *genCmd) options() (options campaign.Options, err error) {
	options = campaign.Options{Seed: c.Seed, Count: c.Count, ForC: c.To == "c" || c.CC != ""}
	part, whole, _ := strings.Cut(c.Shard, "/")
	shard, _ := strconv.Atoi(part)
	options.Shard = shard - 1
	if options.Shards, err = strconv.Atoi(whole); err != nil || shard < 1 || shard > options.Shards {
		return options, fmt.Errorf("--shard takes I/N, with I from 1 to N, not `%s`", c.Shard)
	}
	if c.Count < 0 || c.Deadline <= 0 {
		return options, errors.New("--count and --deadline must be positive")
	}
	options.Features, err = c.features()
	return options, err
}

func (c *genCmd) Run(s *session) error {
	options, err := c.options()
	if err != nil {
		return err
	}
	loaded, err := trans.Load(c.Rules)
	if err != nil {
		return err
	}
	rules, _ := refute.Subjects(loaded.File)
	bar := s.startProgress("generating")
	options.Progress = bar.set
	suite, err := campaign.Run(s.ctx, rules, options)
	bar.stop()
	if err != nil {
		return err
	}
	kept, failures := suite.Tests, []campaign.Failure{}
	if c.CC != "" {
		compiler := campaign.Compiler{Command: strings.Fields(c.CC), Deadline: c.Deadline}
		if failures, err = compiler.Judge(s.ctx, suite.Tests); err != nil {
			return err
		}
		kept = nil
		for _, failure := range failures {
			kept = append(kept, failure.Test)
		}
	}
	if err := errors.Join(c.write(s, kept, options.ForC), c.report(s, suite, failures)); err != nil {
		return err
	}
	if len(suite.Tests) == 0 || len(failures) > 0 {
		return exitNo
	}
	return nil
}

func (c *genCmd) write(s *session, tests []*campaign.Test, withC bool) error {
	if c.Output != "" {
		if err := os.MkdirAll(c.Output, 0o777); err != nil {
			return err
		}
	}
	for _, test := range tests {
		files, err := test.Files(withC)
		for _, file := range files {
			switch {
			case err != nil:
			case c.Output != "":
				err = safefile.Write(filepath.Join(c.Output, file.Name), file.Text)
			case !c.JSON:
				s.printf("-- %s --\n%s", file.Name, file.Text)
			}
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func (c *genCmd) report(s *session, suite *campaign.Suite, failures []campaign.Failure) error {
	if c.JSON {
		return s.printJSON(map[string]any{
			"goals": suite.Goals, "tests": append([]*campaign.Test{}, suite.Tests...), "dropped": suite.Dropped, "failures": failures,
		})
	}
	lines := suite.Coverage()
	for _, failure := range failures {
		lines = append(lines, failure.Test.Name+" "+failure.What)
	}
	if c.CC != "" {
		lines = append(lines, fmt.Sprintf("`%s` gets %d of %d wrong", c.CC, len(failures), len(suite.Tests)))
	}
	if c.Output == "" {
		s.notef("%s", strings.Join(lines, "\n"))
	} else {
		s.printf("%s\n", strings.Join(lines, "\n"))
	}
	return nil
}
