import numpy as np
import pandas as pd

stays = pd.read_csv("stays.csv")
stays = stays[stays.ward.notna() & stays.status.notna() & (stays.status != "transferred")]
stays = stays.drop_duplicates("stay")
band = np.select([stays.age < 18, stays.age < 65, stays.age >= 65], ["child", "adult", "senior"], "unknown")
stays = stays.assign(senior=band == "senior", nights=stays.nights.astype(float).replace(0, 0.5))
wards = stays.groupby("ward").agg(
    stays=("stay", "size"),
    seniors=("senior", "sum"),
    nights=("nights", lambda x: x.mean(skipna=False)),
    cost=("cost", "sum"),
)
wards.to_csv("wards.csv")
