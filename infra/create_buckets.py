"""Create the buckets in CENSUS_PRIVATE_URL and CENSUS_PUBLIC_URL on a server of one's own.

A new public bucket gets the policy that lets anyone read it. Buckets that exist are left as they are.
"""

from pathlib import Path
from typing import TYPE_CHECKING

import boto3
from botocore.config import Config
from botocore.exceptions import ClientError

from pipeline.settings import load_settings
from resources.stores import bucket_locations

if TYPE_CHECKING:
    from mypy_boto3_s3 import S3Client


def policy(name: str, private: str, public: str) -> str:
    """A policy in this folder, for buckets with these names."""
    text = (Path(__file__).parent / "policies" / f"{name}.json").read_text()
    return text.replace(":::census-private", f":::{private}").replace(":::census-public", f":::{public}")


def create_buckets(s3: "S3Client", private: str, public: str) -> None:
    for bucket in (private, public):
        try:
            s3.head_bucket(Bucket=bucket)
        except ClientError as error:
            if error.response["Error"]["Code"] != "404":
                raise
            s3.create_bucket(Bucket=bucket)
            if bucket == public:
                s3.put_bucket_policy(Bucket=bucket, Policy=policy("public-bucket", private, public))


if __name__ == "__main__":
    # The server may still be starting.
    patient = Config(retries={"mode": "standard", "total_max_attempts": 15})
    private, public = bucket_locations(load_settings())
    create_buckets(boto3.client("s3", config=patient), private.bucket, public.bucket)
