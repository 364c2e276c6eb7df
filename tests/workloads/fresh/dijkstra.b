# Stresses value adts in arrays, and methods: shortest paths with a binary heap.
implement Dijkstra;

include "sys.m";
	sys: Sys;
include "draw.m";

Dijkstra: module
{
	init: fn(nil: ref Draw->Context, argv: list of string);
};

NODES: con 20000;
DEGREE: con 5;
FAR: con 1000000000;

Edge: adt
{
	node: int;
	cost: int;
};

Heap: adt
{
	items: array of Edge;
	n: int;

	push: fn(h: self ref Heap, e: Edge);
	pop: fn(h: self ref Heap): Edge;
};

Heap.push(h: self ref Heap, e: Edge)
{
	items := h.items;
	i := h.n++;
	while(i > 0){
		parent := (i - 1) / 2;
		if(items[parent].cost <= e.cost)
			break;
		items[i] = items[parent];
		i = parent;
	}
	items[i] = e;
}

Heap.pop(h: self ref Heap): Edge
{
	items := h.items;
	top := items[0];
	n := --h.n;
	e := items[n];
	i := 0;
	while((child := 2 * i + 1) < n){
		if(child + 1 < n && items[child + 1].cost < items[child].cost)
			child++;
		if(e.cost <= items[child].cost)
			break;
		items[i] = items[child];
		i = child;
	}
	items[i] = e;
	return top;
}

paths(graph: array of array of Edge, source: int): array of int
{
	best := array[NODES] of {* => FAR};
	best[source] = 0;
	heap := ref Heap(array[NODES * DEGREE] of Edge, 0);
	heap.push(Edge(source, 0));
	while(heap.n > 0){
		at := heap.pop();
		if(at.cost > best[at.node])
			continue;
		edges := graph[at.node];
		for(i := 0; i < len edges; i++){
			e := edges[i];
			cost := at.cost + e.cost;
			if(cost < best[e.node]){
				best[e.node] = cost;
				heap.push(Edge(e.node, cost));
			}
		}
	}
	return best;
}

init(nil: ref Draw->Context, argv: list of string)
{
	sys = load Sys Sys->PATH;
	reps := 10;
	if(len argv > 1)
		reps = int hd tl argv;

	graph := array[NODES] of {* => array[DEGREE] of Edge};
	seed := 1;
	for(i := 0; i < NODES; i++)
		for(j := 0; j < DEGREE; j++){
			seed = seed * 75 % 65537;
			graph[i][j] = Edge((seed + i) % NODES, seed % 97 + 1);
		}
	check := 0;
	for(rep := 0; rep < reps; rep++){
		best := paths(graph, rep % NODES);
		for(i = 0; i < NODES; i++)
			check = (check * 31 + best[i]) % 1000003;
	}
	sys->print("dijkstra %d\n", check);
}
