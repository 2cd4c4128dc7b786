"""The websites service against Scrapy, and against the labels of real sites."""
