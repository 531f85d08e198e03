package driver

import (
	"transcheck/ir"
	"transcheck/lang/c"
)

func init() {
	register(&Language{Name: "c", Extensions: []string{".c", ".h"}, Read: readC, Format: c.Format})
}

func readC(source *ir.Source, options LoadOptions) (*Unit, error) {
	file, err := c.Read(source, c.Options{
		Include: options.Include, Define: options.Define, AssumeNoAlias: options.AssumeNoAlias,
	})
	if err != nil {
		return nil, err
	}
	return &Unit{Program: file.Program, Rewrite: file.Rewrite, Input: file.Input}, nil
}
