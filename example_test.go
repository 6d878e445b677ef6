package hudi_test

import (
	"context"
	"errors"
	"fmt"
	"log"

	hudi "hudiflight"
)

func Example() {
	ctx := context.Background()
	trips, err := hudi.Open(ctx, "reader/testdata/trips", hudi.Options{}) // or s3://lake/trips
	if err != nil {
		log.Fatal(err)
	}
	scan, err := trips.Scan(ctx, hudi.Query{
		Columns: []string{"id", "rider"},
		Filter:  hudi.And(hudi.Equal("city", "lima"), hudi.LessOrEqual("id", 2)),
	})
	if err != nil {
		log.Fatal(err)
	}
	for batch, err := range scan.Batches(ctx) {
		if err != nil {
			log.Fatal(err)
		}
		for row := range int(batch.NumRows()) {
			fmt.Println(batch.Column(0).ValueStr(row), batch.Column(1).ValueStr(row))
		}
	}
	// Unordered output:
	// 1 b1
	// 2 c2
}

// This reads one row as it was after the second commit, and as the base file has it.
func ExampleTable_Scan_timeTravel() {
	ctx := context.Background()
	trips, err := hudi.Open(ctx, "reader/testdata/trips", hudi.Options{})
	if err != nil {
		log.Fatal(err)
	}
	for _, query := range []hudi.Query{{AsOf: "2026-12-25 17:56:37"}, {ReadOptimized: true}} {
		query.Columns, query.Filter = []string{"rider"}, hudi.Equal("id", 2)
		scan, err := trips.Scan(ctx, query)
		if err != nil {
			log.Fatal(err)
		}
		for batch, err := range scan.Batches(ctx) {
			if err != nil {
				log.Fatal(err)
			}
			fmt.Println(batch.Column(0))
		}
	}
	// Output:
	// ["b2"]
	// ["a2"]
}

func ExampleTable_Changes() {
	ctx := context.Background()
	trips, err := hudi.Open(ctx, "reader/testdata/trips", hudi.Options{})
	if err != nil {
		log.Fatal(err)
	}
	changes, err := trips.Changes(ctx, hudi.ChangeQuery{End: "20261225175636885", Columns: []string{"op"}})
	if err != nil {
		log.Fatal(err)
	}
	for batch, err := range changes.Batches(ctx) {
		if err != nil {
			log.Fatal(err)
		}
		fmt.Println(batch.Column(0))
	}
	// A real consumer saves changes.Position() here, and passes it as its next Start.

	// Output:
	// ["i" "i" "i" "i" "i" "i"]
	// ["u" "u" "u"]
}

func ExampleTable_Follow() {
	ctx := context.Background()
	trips, err := hudi.Open(ctx, "reader/testdata/trips", hudi.Options{})
	if err != nil {
		log.Fatal(err)
	}
	for event, err := range trips.Follow(ctx, hudi.ChangeQuery{Start: hudi.Earliest}) {
		if err != nil {
			log.Fatal(err)
		}
		if event.Batch != nil {
			fmt.Println(event.Batch.NumRows(), "changes")
		} else if event.End != nil {
			fmt.Println("up to", event.End.Checkpoint)
			break // A real consumer saves event.End.String(), and goes on.
		}
	}
	// Output:
	// 6 changes
	// up to 20261225175636179
}

func ExampleOpenLake() {
	ctx := context.Background()
	lake, err := hudi.OpenLake(ctx, "reader/testdata", hudi.LakeOptions{})
	if err != nil {
		log.Fatal(err)
	}
	for _, name := range []string{"trips", "sales.orders"} {
		if found, err := lake.Table(ctx, name); errors.Is(err, hudi.ErrNotFound) {
			fmt.Println("no", name)
		} else if err != nil {
			log.Fatal(err)
		} else {
			fmt.Println("found", found.Name())
		}
	}
	// Output:
	// found trips
	// no sales.orders
}
