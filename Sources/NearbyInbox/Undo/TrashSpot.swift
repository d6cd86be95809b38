import NearbyFiles
import NearbySystem

/// Where in a trash something lies that was at `origin`.
struct TrashSpot {
  /// The folder that holds the trash.
  let holder: BytePath
  let time: BytePath
  var origin: BytePath
  /// Nil in a TIME that the index lacks.
  var item: TrashIndex.Item?

  var location: BytePath {
    let top = holder.appending(FileName.trashFolder).appending(time)
    return origin.bytes.count == holder.bytes.count ? top : top.appending(inner)
  }

  /// Its path in the TIME.
  var inner: BytePath {
    BytePath(origin.bytes.dropFirst(holder.bytes.count).drop { $0 == BytePath.separator })
  }

  /// Where something of the absolute `path` may lie that the index does not know of. It blocks.
  static func all(of path: BytePath, besides index: TrashIndex?) -> [TrashSpot] {
    var spots: [TrashSpot] = []
    for holder in path.lineage {
      guard let times = TrashFolder(at: holder)?.times else { continue }
      let indexed = index?.names(ofTimesIn: holder) ?? []
      spots += times.filter { !indexed.contains($0) && TrashName.time(in: $0) != nil }.map {
        TrashSpot(holder: holder, time: $0, origin: path)
      }
    }
    return spots
  }
}

extension BytePath {
  /// An absolute path, after all the folders above it.
  var lineage: [BytePath] { components.reduce(into: ["/"]) { $0.append($0[$0.count - 1].appending($1)) } }
}
