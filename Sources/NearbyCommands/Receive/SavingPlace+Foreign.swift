import NearbyTransfer

extension SavingPlace {
  /// The receiving end for a sender that speaks another protocol. It touches nothing before it is run.
  func receiver(of contents: ForeignOffer, report: TransferReport) throws -> ForeignReceiver {
    ForeignReceiver(
      contents, into: inbox.map { .inbox($0) } ?? .sink(Self.writeOut),
      options: try options(for: report.party),
      onEvent: report.handle)
  }
}
