// Prints one trip as JSON, straight from a table's files. It needs no server and no cgo:
//
//	go run ./examples/go/scan reader/testdata/trips 2
package main

import (
	"context"
	"log"
	"os"
	"strconv"

	"github.com/apache/arrow-go/v18/arrow/array"

	hudi "hudiflight"
)

func main() {
	if len(os.Args) != 3 {
		log.Fatal("usage: scan TABLE ID")
	}
	id, err := strconv.Atoi(os.Args[2])
	if err == nil {
		err = printTrip(context.Background(), os.Args[1], id)
	}
	if err != nil {
		log.Fatal(err)
	}
}

func printTrip(ctx context.Context, location string, id int) error {
	trips, err := hudi.Open(ctx, location, hudi.Options{})
	if err != nil {
		return err
	}
	scan, err := trips.Scan(ctx, hudi.Query{Columns: []string{"id", "rider"}, Filter: hudi.Equal("id", id)})
	if err != nil {
		return err
	}
	for batch, err := range scan.Batches(ctx) {
		if err != nil {
			return err
		} else if err := array.RecordToJSON(batch, os.Stdout); err != nil {
			return err
		}
	}
	return nil
}
