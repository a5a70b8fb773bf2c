var squares = [1, 2, 3, 4].map(function (n) { return n * n / 3; });
print(JSON.stringify({ squares: squares, word: "lagoon".replace(/o+/, "$&$&") }));
