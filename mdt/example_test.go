package mdt_test

import (
	"archive/zip"
	"context"
	"fmt"
	"log"
	"os"

	"hudiflight/mdt"
	"hudiflight/storage"
	"hudiflight/table"
)

func Example() {
	ctx := context.Background()
	dir := must(os.MkdirTemp("", "lake"))
	defer os.RemoveAll(dir)
	sample := must(zip.OpenReader("../cmd/flightd/internal/demo/lake.zip"))
	defer sample.Close()
	must(dir, os.CopyFS(dir, sample))
	trips := table.New(storage.Sub(must(storage.Local(dir)), "trips"), table.Options{})

	indexes := must(mdt.Open(ctx, must(trips.Timeline(ctx))))
	for _, location := range must(indexes.Locate(ctx, []string{"177", "486", "no such key"})) {
		fmt.Println(location.Key, location.Partition)
	}
	// Unordered output:
	// 177 city=lima
	// 486 city=tokyo
}

func must[T any](value T, err error) T {
	if err != nil {
		log.Fatal(err)
	}
	return value
}
