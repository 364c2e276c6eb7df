# Guards walk to the post that is nearest to themselves and the latest noise.
implement Guards;

include "world.m";
	world: World;
	Entity, Event, Point: import world;

Guards: module
{
	score: int;
	alertness: real;

	# Gives the function that the game calls with each event.
	init: fn(): ref fn(event: ref World->Event);
	patrol: fn(guard: ref World->Entity);
};

posts: list of Point;
noise: Point;

init(): ref fn(event: ref Event)
{
	world = load World World->PATH;
	for(i := 0; i < 400; i++)
		posts = Point(real (i % 20 * 4), real (i / 20 * 4)) :: posts;
	return onevent;
}

onevent(event: ref Event)
{
	pick e := event {
	Noise =>
		noise = e.at;
	Bounty =>
		score += e.points;
	}
}

patrol(guard: ref Entity)
{
	for(;;) {
		guard.walk(bestpost(guard.position()));
		world->nextframe();
	}
}

bestpost(from: Point): Point
{
	(best, lowest) := (from, 1e9);
	rest := posts;
	for(i := 0; i < len posts; i++) {
		effort := distance(hd rest, from) + alertness * distance(hd rest, noise);
		if(effort < lowest)
			(best, lowest) = (hd rest, effort);
		rest = tl rest;
	}
	return best;
}

distance(a, b: Point): real
{
	return (a.x - b.x) * (a.x - b.x) + (a.y - b.y) * (a.y - b.y);
}
