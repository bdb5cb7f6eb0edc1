"""full_scan.py URL RECEIVE CHANGE BATCH_SIZE: prints the milliseconds of BDK's first scan, and the balance."""
import sys
import time

import bdkpython as bdk

STOP_GAP = 20

url, receive, change, batch_size = sys.argv[1:]
descriptors = [bdk.Descriptor(text, bdk.NetworkKind.TEST) for text in (receive, change)]
wallet = bdk.Wallet(*descriptors, bdk.Network.REGTEST, bdk.Persister.new_in_memory())

start = time.perf_counter()
request = wallet.start_full_scan().build()
wallet.apply_update(bdk.ElectrumClient(url).full_scan(request, STOP_GAP, int(batch_size), False))
balance = wallet.balance().confirmed.to_sat()
print(1000 * (time.perf_counter() - start), balance)
