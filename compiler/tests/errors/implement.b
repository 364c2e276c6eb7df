implement One, Two, Thre;

One: module { count: int; start: fn(); };
Two: module { name: string; };
Three: module {};

late := start;
