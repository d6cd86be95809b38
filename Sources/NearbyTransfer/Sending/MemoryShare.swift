/// What one transfer may hold in memory while others run beside it. They share the link and the processor too, so
/// none could use a full window or a slow level.
struct MemoryShare {
  /// Nil for as many as the receiver allows.
  let bytesInFlight: Int?

  init(among transfers: Int) {
    bytesInFlight =
      transfers > TransferLimits.unsharedTransfers ? TransferLimits.sharedBytesInFlight / transfers : nil
  }

  /// Each has a compressor and blocks of its own.
  var workerCount: Int { bytesInFlight == nil ? TransferLimits.workers : 0 }

  /// The two fastest levels have small windows and tables.
  func levels(of codec: Codec) -> [Int32] {
    bytesInFlight == nil ? codec.levels : Array(codec.levels.prefix(2))
  }
}
