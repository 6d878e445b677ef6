package main

import (
	"context"

	"hudiflight/catalog"
	"hudiflight/cmd/flightd/internal/config"
)

// metastores has the schemes of the PATHs that are catalogs, and how to open each. A metastore that is an
// [io.Closer] is closed with the lake.
var metastores = map[string]func(ctx context.Context, url string, settings *config.Config) (catalog.Metastore, error){}
