(defprotocol Shape (area [this]))
(defrecord Square [side] Shape (area [_] (* side side)))
(println (reduce + (pmap (comp area ->Square) (range 100))) (/ 22 7) (sort (frequencies "lagoon")))
(shutdown-agents)
