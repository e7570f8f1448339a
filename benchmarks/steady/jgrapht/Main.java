// Builds a road network with JGraphT, and finds its shortest paths, spanning tree, components,
// greatest flow and ranks.

import java.util.Random;
import org.jgrapht.Graph;
import org.jgrapht.alg.connectivity.KosarajuStrongConnectivityInspector;
import org.jgrapht.alg.flow.EdmondsKarpMFImpl;
import org.jgrapht.alg.scoring.PageRank;
import org.jgrapht.alg.shortestpath.DijkstraShortestPath;
import org.jgrapht.alg.spanning.KruskalMinimumSpanningTree;
import org.jgrapht.graph.AsUndirectedGraph;
import org.jgrapht.graph.DefaultWeightedEdge;
import org.jgrapht.graph.DirectedWeightedPseudograph;

public class Main {
  private static final int TOWNS = 1500;

  static Work work() {
    return () -> {
      Graph<Integer, DefaultWeightedEdge> roads = network();
      long sum = 0;
      for (int from = 0; from < 6; from++) {
        var paths = new DijkstraShortestPath<>(roads).getPaths(from);
        for (int to = 0; to < TOWNS; to += 50) sum += (long) paths.getWeight(to);
      }
      var tree = new KruskalMinimumSpanningTree<>(new AsUndirectedGraph<>(roads)).getSpanningTree();
      sum = Work.mix(sum, (long) tree.getWeight());
      sum = Work.mix(sum, new KosarajuStrongConnectivityInspector<>(roads).stronglyConnectedSets().size());
      sum = Work.mix(sum, (long) new EdmondsKarpMFImpl<>(roads).calculateMaximumFlow(0, TOWNS / 2));
      return Work.mix(sum, Math.round(1e9 * new PageRank<>(roads).getVertexScore(7)));
    };
  }

  // The weights are whole numbers, so that the order of a sum does not matter.
  private static Graph<Integer, DefaultWeightedEdge> network() {
    var roads = new DirectedWeightedPseudograph<Integer, DefaultWeightedEdge>(DefaultWeightedEdge.class);
    var random = new Random(11);
    for (int town = 0; town < TOWNS; town++) roads.addVertex(town);
    for (int i = 0; i < 4 * TOWNS; i++) {
      int to = (i + 1 + (i < TOWNS ? 0 : random.nextInt(200))) % TOWNS;
      roads.setEdgeWeight(roads.addEdge(i % TOWNS, to), 1 + random.nextInt(99));
    }
    return roads;
  }
}
